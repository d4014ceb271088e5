package peer;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

final class Report {
    private Report() {}

    static void show(Object... values) {
        System.out.println(Arrays.stream(values).map(it -> Objects.toString(it, "absent")).collect(Collectors.joining("|")));
    }

    static void showMediaType(Map<String, List<String>> headers) {
        show(headers.get("Content-Type").get(0).split(";")[0]);
    }
}
