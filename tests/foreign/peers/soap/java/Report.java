package peer;

import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import javax.xml.bind.annotation.XmlEnumValue;
import javax.xml.datatype.XMLGregorianCalendar;

/** Prints values as tests/foreign/soap_live/report.rs expects them. */
final class Report {
    private Report() {}

    static void show(String name, Object value) {
        try {
            if (value instanceof List<?> list) {
                list.forEach(item -> show(name, item));
            } else if (value instanceof Enum<?> constant) {
                var xml = value.getClass().getField(constant.name()).getAnnotation(XmlEnumValue.class);
                show(name, xml == null ? constant.name() : xml.value());
            } else if (value != null && value.getClass().getPackageName().matches("lab|peer")) {
                for (Field field : value.getClass().getDeclaredFields()) {
                    field.setAccessible(true);
                    show(field.getName(), field.get(value));
                }
            } else if (value != null) {
                System.out.println(name + "=" + spell(value));
            }
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    private static Object spell(Object value) {
        if (value instanceof Double number) return HexFormat.of().toHexDigits(Double.doubleToLongBits(number));
        if (value instanceof BigDecimal decimal) return decimal.toPlainString();
        if (value instanceof byte[] bytes) return HexFormat.of().formatHex(bytes);
        if (value instanceof XMLGregorianCalendar time && time.getHour() >= 0) {
            return time.toGregorianCalendar().getTimeInMillis();
        }
        return value.toString().replace("\r", "\\r").replace("\n", "\\n");
    }
}
