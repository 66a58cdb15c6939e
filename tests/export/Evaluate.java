// Fills an XForm with ODK's own engine. Reads tab-separated answers, and prints the fields asked for.
import java.io.FileInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.javarosa.core.model.FormDef;
import org.javarosa.core.model.data.IAnswerData;
import org.javarosa.core.model.data.StringData;
import org.javarosa.core.model.instance.InstanceInitializationFactory;
import org.javarosa.core.model.instance.TreeElement;
import org.javarosa.model.xform.XFormsModule;
import org.javarosa.xform.util.XFormUtils;

public class Evaluate {
    public static void main(String[] args) throws Exception {
        new XFormsModule().registerModule();
        FormDef form = XFormUtils.getFormFromInputStream(new FileInputStream(args[0]));
        form.initialize(true, new InstanceInitializationFactory());
        TreeElement root = form.getMainInstance().getRoot();
        List<String> rows = Files.readAllLines(Path.of(args[1]));
        String[] names = rows.get(0).split("\t");
        StringBuilder out = new StringBuilder();
        for (String row : rows.subList(1, rows.size())) {
            String[] cells = row.split("\t", -1);
            for (int i = 0; i < names.length; i++) {
                root.getChild(names[i], 0).setValue(cells[i].isEmpty() ? null : new StringData(cells[i]));
            }
            form.initialize(false, new InstanceInitializationFactory());
            for (String name : args[3].split(",")) {
                IAnswerData value = root.getChild(name, 0).getValue();
                out.append(value == null ? "" : value.getDisplayText()).append("\t");
            }
            out.append("\n");
        }
        Files.writeString(Path.of(args[2]), out);
    }
}
