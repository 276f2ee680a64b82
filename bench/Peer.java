import java.io.*;
import java.nio.file.Path;
import java.util.*;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

/** The JDK's side of the benchmarks. It reads a command on each line, and answers with numbers. */
public class Peer {
    @StackTrace(false) static class Instant extends Event { long a, b; int c; String text; }
    @StackTrace(false) static class Timed extends Event { long a, b; int c; String text; }
    static class Traced extends Event { long a, b; int c; String text; }
    @StackTrace(false) @Threshold("1 s") static class Slow extends Event { long a, b; int c; String text; }
    @StackTrace(false) @Throttle("1/s") static class Throttled extends Event { long a, b; int c; String text; }
    @StackTrace(false) @Throttle("1000/s") static class Sampled extends Event { long a, b; int c; String text; }
    @StackTrace(false) static class Empty extends Event {}
    @StackTrace(false) static class Floats extends Event { double a, b; float c, d; }
    @StackTrace(false) static class Reference extends Event { Class<?> tenant; }
    @StackTrace(false) static class Wide extends Event {
        long f0, f1, f2, f4, f5, f6, f8, f9, f10, f12, f13, f14, f16, f17, f18, f20, f21, f22, f24, f25, f26, f28, f29, f30, f32, f33, f34, f36, f37, f38;
        int f3, f7, f11, f15, f19, f23, f27, f31, f35, f39;
    }

    static String text = "0123456789abcdef";
    static final Deque<Recording> recordings = new ArrayDeque<>();
    static long sink;

    static void instant(long a, long b, int c, String s) {
        Instant e = new Instant();
        e.a = a; e.b = b; e.c = c; e.text = s;
        e.commit();
    }

    static void instants(int n) { for (int i = 0; i < n; i++) instant(i, 4096 + (i & 1023), 200, text); }
    static void negatives(int n) { for (int i = 0; i < n; i++) instant(-i, i * 0x9e3779b97f4a7c15L, -200, text); }

    static String[] texts;

    static void texts(int size, int count, int n) {
        if (texts == null) {
            texts = new String[count];
            Arrays.setAll(texts, i -> String.format("%08d", i).repeat(size / 8));
        }
        for (int i = 0; i < n; i++) instant(i, 4096 + (i & 1023), 200, texts[i & (count - 1)]);
    }

    static void asked(int n) {
        for (int i = 0; i < n; i++) {
            Timed e = new Timed();
            e.begin();
            e.end();
            if (e.shouldCommit()) {
                e.a = i; e.b = 4096 + (i & 1023); e.c = 200; e.text = text;
                e.commit();
            }
        }
    }

    static void timed(int n) {
        for (int i = 0; i < n; i++) {
            Timed e = new Timed();
            e.begin();
            e.a = i; e.b = 4096 + (i & 1023); e.c = 200; e.text = text;
            e.commit();
        }
    }

    static void slow(int n) {
        for (int i = 0; i < n; i++) {
            Slow e = new Slow();
            e.begin();
            e.a = i; e.b = 4096 + (i & 1023); e.c = 200; e.text = text;
            e.commit();
        }
    }

    static void throttled(int n) {
        for (int i = 0; i < n; i++) {
            Throttled e = new Throttled();
            e.a = i; e.b = 4096 + (i & 1023); e.c = 200; e.text = text;
            e.commit();
        }
    }

    static void sampled(int n) {
        for (int i = 0; i < n; i++) {
            Sampled e = new Sampled();
            e.a = i; e.b = 4096 + (i & 1023); e.c = 200; e.text = text;
            e.commit();
        }
    }

    static void empty(int n) { for (int i = 0; i < n; i++) new Empty().commit(); }

    static void floats(int n) {
        for (int i = 0; i < n; i++) {
            Floats e = new Floats();
            e.a = i; e.b = 0.1; e.c = i; e.d = 0.1f;
            e.commit();
        }
    }

    static void references(int n) {
        for (int i = 0; i < n; i++) {
            Reference e = new Reference();
            e.tenant = Peer.class;
            e.commit();
        }
    }

    static void wide(int n) {
        for (int i = 0; i < n; i++) {
            Wide e = new Wide();
            long v = i & 0xffff;
            e.f0 = v + 0; e.f1 = v + 1; e.f2 = v + 2; e.f3 = (int) v; e.f4 = v + 4;
            e.f5 = v + 5; e.f6 = v + 6; e.f7 = (int) v; e.f8 = v + 8; e.f9 = v + 9;
            e.f10 = v + 10; e.f11 = (int) v; e.f12 = v + 12; e.f13 = v + 13; e.f14 = v + 14;
            e.f15 = (int) v; e.f16 = v + 16; e.f17 = v + 17; e.f18 = v + 18; e.f19 = (int) v;
            e.f20 = v + 20; e.f21 = v + 21; e.f22 = v + 22; e.f23 = (int) v; e.f24 = v + 24;
            e.f25 = v + 25; e.f26 = v + 26; e.f27 = (int) v; e.f28 = v + 28; e.f29 = v + 29;
            e.f30 = v + 30; e.f31 = (int) v; e.f32 = v + 32; e.f33 = v + 33; e.f34 = v + 34;
            e.f35 = (int) v; e.f36 = v + 36; e.f37 = v + 37; e.f38 = v + 38; e.f39 = (int) v;
            e.commit();
        }
    }

    /** Commits n events under so many more frames. Each bit of the path chooses one of two calls. */
    static void traced(int frames, int path, int n) {
        if (frames == 0) {
            for (int i = 0; i < n; i++) {
                Traced e = new Traced();
                e.a = i; e.b = 4096 + (i & 1023); e.c = 200; e.text = text;
                e.commit();
            }
        } else if ((path & 1) == 0) {
            traced(frames - 1, path >> 1, n);
        } else {
            traced(frames - 1, path >> 1, n);
        }
    }

    /** With Thread.run and the lambda, a stack has so many frames. */
    static void stacks(int frames, int paths, int n) throws Exception {
        Thread thread = new Thread(() -> {
            if (paths == 1) traced(frames - 3, 0, n);
            else for (int i = 0; i < n; i++) traced(frames - 3, i & (paths - 1), 1);
        });
        thread.start();
        thread.join();
    }

    static void threads(int n) throws Exception {
        Thread[] batch = new Thread[100];
        for (int i = 0; i < n; i += batch.length) {
            Arrays.setAll(batch, j -> Thread.startVirtualThread(() -> instants(1)));
            for (Thread thread : batch) thread.join();
        }
    }

    static void twice(int n) throws Exception {
        Thread other = new Thread(() -> instants(n / 2));
        other.start();
        instants(n / 2);
        other.join();
    }

    /** Returns the 99.9th percentile of a million commits in each second. */
    static long paced(int n) {
        long[] took = new long[n];
        long due = System.nanoTime();
        for (int i = 0; i < n; i++, due += 1000) {
            long start;
            while ((start = System.nanoTime()) < due) {}
            instant(i, 4096 + (i & 1023), 200, text);
            took[i] = System.nanoTime() - start;
        }
        Arrays.sort(took);
        return took[n - n / 1000];
    }

    static long read(String path) throws IOException {
        long events = 0;
        try (RecordingFile file = new RecordingFile(Path.of(path))) {
            for (; file.hasMoreEvents(); events++) {
                RecordedEvent e = file.readEvent();
                for (ValueDescriptor field : e.getFields()) if (e.getValue(field.getName()) != null) sink++;
            }
        }
        return events;
    }

    static long run(String[] words) throws Exception {
        int[] n = Arrays.stream(words).filter(word -> word.matches("\\d+")).mapToInt(Integer::parseInt).toArray();
        switch (words[0]) {
            case "start" -> {
                Recording r = new Recording();
                r.setToDisk(words.length > 1);
                r.start();
                recordings.push(r);
            }
            case "stop" -> recordings.peek().stop();
            case "close" -> { try (Recording r = recordings.pop()) { r.dump(Path.of(words[1])); } }
            case "instant" -> instants(n[0]);
            case "negative" -> negatives(n[0]);
            case "text" -> texts(n[0], n[1], n[2]);
            case "asked" -> asked(n[0]);
            case "timed" -> timed(n[0]);
            case "slow" -> slow(n[0]);
            case "throttled" -> throttled(n[0]);
            case "sampled" -> sampled(n[0]);
            case "empty" -> empty(n[0]);
            case "floats" -> floats(n[0]);
            case "reference" -> references(n[0]);
            case "wide" -> wide(n[0]);
            case "stack" -> stacks(n[0], n[1], n[2]);
            case "threads" -> threads(n[0]);
            case "twice" -> twice(n[0]);
            case "paced" -> { return paced(n[0]); }
            case "read" -> { return read(words[1]); }
            default -> throw new IllegalArgumentException(words[0]);
        }
        return 0;
    }

    public static void main(String[] args) throws Exception {
        var system = (com.sun.management.OperatingSystemMXBean) java.lang.management.ManagementFactory.getOperatingSystemMXBean();
        var in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null;) {
            long cpu = system.getProcessCpuTime(), start = System.nanoTime();
            long result = run(line.split(" "));
            System.out.println((System.nanoTime() - start) + " " + (system.getProcessCpuTime() - cpu) + " " + result);
        }
    }
}
