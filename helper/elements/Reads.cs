using System;
using System.Linq;

namespace Farhand {
  /// The list, readText and readTable operations.
  static class Reads {
    public static Map Tree(Map args) {
      Session.RequireActive();
      Window window = Windows.Find(args.Child("window"), true);
      Session.RequireUsable(window);
      return Snapshot.Take(new Elements(window, args), args);
    }

    public static Map Text(Map args) {
      Node node = Target(args);
      if (node.Is("password")) throw Fault.Unsupported(node.Label + " is a password field, which is never read.");
      int max = args.Int("maxLength");
      bool fromEnd = node.Type == Terminal.Type;
      string text = node.Text(fromEnd ? max + Terminal.ValueLength : max + 2) ?? (node.Type == "Text" ? node.Name : null);
      if (text == null) throw node.Lacks("reading text");
      return new Map { { "text", fromEnd ? Terminal.End(text, max) : text.Cut(max) }, { "truncated", text.Length > max } }
        .With("fromEnd", fromEnd ? (object)true : null).With("selectionText", node.SelectedText(max));
    }

    public static Map Table(Map args) {
      Node node = Target(args);
      if (!node.Can("grid")) throw node.Lacks("reading as a table");
      Table table = node.Table();
      int maxCells = args.Int("maxCells"), first = Math.Max(0, args.Int("firstRow"));
      int columns = Math.Min(table.Columns, maxCells);
      int rows = columns <= 0 ? 0 : Math.Max(0, Math.Min(table.Rows - first, maxCells / columns));
      var cells = Enumerable.Range(first, rows)
        .Select(row => Enumerable.Range(0, columns).Select(column => table.Cell(row, column)).ToList()).ToList();
      return new Map {
        { "rowCount", table.Rows }, { "columnCount", table.Columns }, { "cells", cells },
      }.With("columnHeaders", table.Headers);
    }

    static Node Target(Map args) {
      Session.RequireActive();
      Window window = Windows.Expected(args.Child("window"));
      Session.RequireUsable(window);
      return Guard.Check(new Elements(window, args), args.List<Map>("guard"))[args.Text("key")];
    }
  }
}
