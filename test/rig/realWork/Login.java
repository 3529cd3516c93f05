// A form of AWT's own controls. It shows in its title what Java holds when a button or menu entry is pressed.
import java.awt.*;

public class Login {
  public static void main(String[] args) {
    var frame = new Frame("AWT login");
    var user = new TextField("nobody", 20);
    var password = new TextField(20);
    password.setEchoChar('*');
    var send = new Button("Send");
    send.addActionListener(event -> frame.setTitle("sent " + user.getText() + "/" + password.getText() + "."));
    frame.setLayout(new GridLayout(0, 1, 8, 8));
    for (var part : new Component[] {user, password, send}) frame.add(part);

    var forget = new MenuItem("Forget everything");
    forget.addActionListener(event -> frame.setTitle("forgotten"));
    var menu = new Menu("Account");
    menu.add(new MenuItem("Change picture"));
    menu.add(forget);
    frame.setMenuBar(new MenuBar());
    frame.getMenuBar().setFont(new Font(Font.DIALOG, Font.PLAIN, 15));
    frame.getMenuBar().add(menu);
    frame.setBounds(200, 200, 360, 220);
    frame.setVisible(true);
  }
}
