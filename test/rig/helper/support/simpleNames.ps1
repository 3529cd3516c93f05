# Lists what Windows' own C# 5 compiler rejects (CS0135, CS0136) and later compilers accept even in C# 5 mode:
# a name used in a block for a field or method, and declared again as a variable somewhere inside that block.
param([string] $Folder)
$ErrorActionPreference = 'Stop'
$roslyn = "$PSHOME\Microsoft.CodeAnalysis.dll", "$PSHOME\Microsoft.CodeAnalysis.CSharp.dll"
Add-Type -ReferencedAssemblies ($roslyn + 'System.Linq', 'System.Collections', 'System.Collections.Immutable', 'System.Text.Encoding.Extensions') -IgnoreWarnings -WarningAction SilentlyContinue @'
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

public static class SimpleNames {
  public static string[] Clashes(string source) {
    var nodes = CSharpSyntaxTree.ParseText(source).GetRoot().DescendantNodes().ToList();
    var uses = nodes.OfType<IdentifierNameSyntax>().Where(IsSimple).ToLookup(use => use.Identifier.Text, Scope);
    return nodes.Select(Declared).Where(name => name.Parent != null && Scope(name.Parent) != null)
      .Where(name => uses[name.Text].Intersect(Scope(name.Parent).Ancestors()).Any())
      .Select(name => $"{name.GetLocation().GetLineSpan().StartLinePosition.Line + 1}: {name.Text}").ToArray();
  }

  static SyntaxNode Scope(SyntaxNode node) => node.AncestorsAndSelf().FirstOrDefault(scope =>
    scope is BlockSyntax or LambdaExpressionSyntax or ForStatementSyntax or UsingStatementSyntax or CatchClauseSyntax or SwitchStatementSyntax
    || scope is ForEachStatementSyntax loop && !loop.Expression.Span.Contains(node.Span));

  static SyntaxToken Declared(SyntaxNode node) => node switch {
    VariableDeclaratorSyntax variable => variable.Identifier,
    ParameterSyntax parameter => parameter.Identifier,
    ForEachStatementSyntax loop => loop.Identifier,
    CatchDeclarationSyntax caught => caught.Identifier,
    _ => default,
  };

  static bool IsSimple(IdentifierNameSyntax name) => name.Parent switch {
    MemberAccessExpressionSyntax access => access.Name != name,
    AssignmentExpressionSyntax { Parent: InitializerExpressionSyntax } assignment => assignment.Left != name,
    _ => true,
  };
}
'@
foreach ($path in [IO.Directory]::GetFiles($Folder, '*.cs')) {
  [SimpleNames]::Clashes([IO.File]::ReadAllText($path)) | ForEach-Object { "$([IO.Path]::GetFileName($path)):$_" }
}
