// A Swing form that logs what it receives. Arguments: log, title, x, y. It answers LOG.ask as the other samples do.
import java.awt.BorderLayout;
import java.awt.GridLayout;
import java.awt.MouseInfo;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import javax.swing.*;
import sun.awt.AWTAccessor;
import sun.awt.windows.WComponentPeer;

public class Ticket extends JFrame {
  final String log;
  final Map<String, JComponent> controls = new LinkedHashMap<>();
  final JTextField subject = named("subject", new JTextField(18));
  final JTextField owner = named("owner", new JTextField(18));
  final JComboBox<String> queue = named("queue", new JComboBox<>(new String[] {"Billing", "Hardware", "Network"}));
  final JCheckBox urgent = pressable("urgent", new JCheckBox("Urgent"), () -> {});
  final JLabel status = named("status", new JLabel("Nothing saved yet"));
  int nextNumber = 4711;

  Ticket(String log, String title) {
    super(title);
    this.log = log;
    var form = new JPanel(new GridLayout(0, 2, 12, 12));
    form.setBorder(BorderFactory.createEmptyBorder(16, 16, 16, 16));
    for (var part : new JComponent[] {
      new JLabel("Subject"), subject, new JLabel("Owner"), owner, new JLabel("Queue"), queue, urgent, status,
      pressable("save", new JButton("Save"), this::save), pressable("clear", new JButton("Clear"), this::clear),
    }) form.add(part);
    add(form, BorderLayout.CENTER);

    var menu = new JMenu("Ticket");
    menu.add(pressable("escalate", new JMenuItem("Escalate"), () -> urgent.setSelected(true)));
    menu.add(pressable("discard", new JMenuItem("Discard"), this::clear));
    setJMenuBar(new JMenuBar());
    getJMenuBar().add(named("menu", menu));
    setDefaultCloseOperation(EXIT_ON_CLOSE);
    pack();
    new Timer(20, tick -> sendState()).start();
  }

  <T extends JComponent> T named(String name, T control) {
    controls.put(name, control);
    control.setName(name);
    control.addMouseListener(new MouseAdapter() {
      @Override public void mousePressed(MouseEvent event) { write("mouse", name, Map.of("button", event.getButton())); }
    });
    return control;
  }

  <T extends AbstractButton> T pressable(String name, T button, Runnable action) {
    button.addActionListener(event -> {
      write("click", name, Map.of("record", record()));
      action.run();
    });
    return named(name, button);
  }

  void save() {
    int number = nextNumber++;
    status.setText("Last saved " + number);
    JOptionPane.showMessageDialog(this, "Ticket " + number + " created", "Saved", JOptionPane.PLAIN_MESSAGE);
    write("dialogOk", "saved", Map.of());
  }

  void clear() {
    subject.setText("");
    owner.setText("");
    urgent.setSelected(false);
  }

  Map<String, Object> record() {
    return Map.of("subject", subject.getText(), "owner", owner.getText(), "queue", queue.getSelectedItem(),
      "urgent", urgent.isSelected());
  }

  void sendState() {
    if (!isShowing() || !new File(log + ".ask").delete()) return;
    var rects = new LinkedHashMap<String, Object>();
    controls.forEach((name, control) -> {
      if (!control.isShowing()) return;
      var at = control.getLocationOnScreen();
      rects.put(name, Map.of("x", at.x, "y", at.y, "width", control.getWidth(), "height", control.getHeight()));
    });
    WComponentPeer peer = AWTAccessor.getComponentAccessor().getPeer(this);
    var cursor = MouseInfo.getPointerInfo().getLocation();
    var focus = getMostRecentFocusOwner();
    write("state", "window", Map.of("pid", ProcessHandle.current().pid(), "windowId", peer.getHWnd(),
      "foreground", isActive(), "focus", focus == null ? "" : "" + focus.getName(),
      "cursor", Map.of("x", cursor.x, "y", cursor.y), "values", record(), "rects", rects));
  }

  void write(String event, String control, Map<String, Object> details) {
    var entry = new LinkedHashMap<>(details);
    entry.put("event", event);
    entry.put("control", control);
    try {
      Files.writeString(Path.of(log), json(entry) + "\n", StandardOpenOption.APPEND);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  static String json(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream().map(pair -> json(pair.getKey()) + ":" + json(pair.getValue()))
        .collect(Collectors.joining(",", "{", "}"));
    }
    if (!(value instanceof String text)) return value.toString();
    return text.chars().mapToObj(c -> c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", c) : "" + (char) c)
      .collect(Collectors.joining("", "\"", "\""));
  }

  public static void main(String[] args) {
    SwingUtilities.invokeLater(() -> {
      var ticket = new Ticket(args[0], args[1]);
      ticket.setLocation(Integer.parseInt(args[2]), Integer.parseInt(args[3]));
      ticket.setVisible(true);
    });
  }
}
