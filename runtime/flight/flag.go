package flight

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/setting"
)

// Flag is a flag.Value, and a pflag.Value, that describes a recording:
//
//	-record path=app.jfr,settings=prod.jfc,shop.Request#threshold=5ms
//
// Commas separate settings and these options: name, path, dir, maxsize, maxage,
// settings (a .jfc file), label.KEY, flush, chunksize, chunkage, buffersize, mode,
// neverwait, timeout, crashdir, crashoutput, bufferdir, sensitive (omit, hash or show) and trace (true or
// false), which trace.over, trace.maxsize, trace.cpu and trace.events imply. The word "memory" asks for a ring with the defaults.
// A value with a comma stands in quotes: label.zones="a,b". In a path, ~ is the
// home folder, %p the process id, %t the time and %% a percent sign.
//
// A flag describes one recording. If it is given again, it adds to that one, and
// an option that it has had already is an error.
type Flag struct {
	// Options are the program's defaults until Set changes them.
	Options Options
	given   []string
	// seen has the options so far, by what they set.
	seen map[string]setting.Option
}

// IsSet reports whether the flag was given.
func (f *Flag) IsSet() bool { return len(f.given) > 0 }

func (f *Flag) String() string {
	if f == nil {
		return ""
	}
	return strings.Join(f.given, ",")
}

// Type names the value in pflag's help.
func (*Flag) Type() string { return "options" }

// Set applies options on top of those so far. If one is wrong, it applies none.
func (f *Flag) Set(text string) error {
	o := f.Options
	o.Settings, o.Labels = slices.Clone(o.Settings), maps.Clone(o.Labels)
	o.Trace = o.Trace.clone()
	list, err := setting.SplitOptions(text, ",")
	if err != nil {
		return err
	}
	seen := map[string]setting.Option{}
	maps.Copy(seen, f.seen)
	for i, option := range list {
		if err := o.set(option.Key, option.Value); err != nil {
			if i > 0 && option.Value == "" && o.setters()[strings.ToLower(option.Key)] == nil {
				return fmt.Errorf(`%w (a value with a comma needs quotes that the shell leaves in place: '%s="a,b"')`, err, list[i-1].Key)
			}
			return err
		}
		target := targetOf(option.Key)
		if earlier, ok := seen[target]; ok && target != "" && earlier != option {
			return fmt.Errorf("%s and %s exclude each other: the flag describes one recording", earlier, option)
		}
		seen[target] = option
	}
	if isOn, err := strconv.ParseBool(seen["trace"].Value); err == nil && !isOn && o.Trace != nil {
		return fmt.Errorf("%s and the trace's options after it exclude each other", seen["trace"])
	}
	if _, isGiven := seen["crashdir"]; o.onDisk() && !isGiven { // it was the program's default for a ring
		o.CrashDir = ""
	}
	if err := o.check(); err != nil {
		return err
	}
	f.Options, f.given, f.seen = o, append(f.given, text), seen
	return nil
}

// targetOf names what an option sets. It is empty for settings, which apply on top of each other.
func targetOf(key string) string {
	switch lower := strings.ToLower(key); {
	case strings.Contains(key, "#") || lower == "settings":
		return ""
	case strings.HasPrefix(key, "label."):
		return key
	case lower == "dir" || lower == "memory":
		return "path"
	default:
		return lower
	}
}

// expandPath does what a shell does to a tilde, which it leaves alone in the middle of a word, and what
// the JDK does to the name of a recording.
func expandPath(path string) (string, error) {
	path = strings.NewReplacer("%%", "%", "%p", strconv.Itoa(os.Getpid()), "%t", time.Now().Format("2006_01_02_15_04_05")).Replace(path)
	rest, hasTilde := strings.CutPrefix(path, "~")
	if !hasTilde {
		return path, nil
	}
	if rest != "" && !os.IsPathSeparator(rest[0]) {
		return "", fmt.Errorf("%s: write another user's home in full, or ./%[1]s for a name with a tilde", path)
	}
	home, err := os.UserHomeDir()
	return home + rest, err
}

func (o *Options) set(key, value string) error {
	if strings.Contains(key, "#") {
		settings, err := ParseSettings(key + "=" + value)
		o.Settings = append(o.Settings, settings...)
		return err
	}
	if label, ok := strings.CutPrefix(key, "label."); ok {
		if o.Labels == nil {
			o.Labels = map[string]string{}
		}
		o.Labels[label] = value
		return nil
	}
	setters := o.setters()
	set := setters[strings.ToLower(key)]
	switch {
	case set == nil:
		return fmt.Errorf("there is no option %q%s", key, names.Hint(key, maps.Keys(setters)))
	case value == "" && !strings.EqualFold(key, "memory"):
		return fmt.Errorf("option %s needs a value after an equals sign", key)
	}
	if err := set(value); err != nil {
		return fmt.Errorf("option %s: %w", key, err)
	}
	return nil
}

func (o *Options) setters() map[string]func(string) error {
	size := func(field *int64) func(string) error {
		return func(s string) (err error) { *field, err = setting.ParseSize(s); return err }
	}
	duration := func(field *time.Duration) func(string) error {
		return func(s string) (err error) { *field, err = setting.ParseTimespan(s); return err }
	}
	boolean := func(field *bool) func(string) error {
		return func(s string) (err error) {
			if *field, err = strconv.ParseBool(s); err != nil {
				return fmt.Errorf("%q is not true or false", s)
			}
			return nil
		}
	}
	trace := cmp.Or(o.Trace, new(TraceOptions))
	tracing := func(set func(string) error) func(string) error {
		return func(s string) error { o.Trace = trace; return set(s) }
	}
	return map[string]func(string) error{
		"trace": tracing(func(s string) error {
			var isOn bool
			err := boolean(&isOn)(s)
			if !isOn {
				o.Trace = nil
			}
			return err
		}),
		"trace.over":    tracing(duration(&trace.Over)),
		"trace.maxsize": tracing(size(&trace.MaxSize)),
		"trace.cpu":     tracing(boolean(&trace.CPU)),
		"trace.events":  tracing(func(s string) error { trace.Events = s; return nil }),

		"name":   func(s string) error { o.Name = s; return nil },
		"path":   func(s string) (err error) { o.Dir = ""; o.Path, err = expandPath(s); return err },
		"dir":    func(s string) (err error) { o.Path = ""; o.Dir, err = expandPath(s); return err },
		"memory": func(string) error { o.Path, o.Dir = "", ""; return nil },
		"settings": func(s string) error {
			path, err := expandPath(s)
			if err != nil {
				return err
			}
			settings, err := LoadSettings(path)
			o.Settings = append(o.Settings, settings...)
			return err
		},
		"mode": func(s string) error {
			mode, err := strconv.ParseUint(s, 8, 9)
			o.FileMode = fs.FileMode(mode)
			if err != nil {
				return errors.New("a mode is octal, as in 0640")
			}
			return nil
		},
		"crashdir":    func(s string) (err error) { o.CrashDir, err = expandPath(s); return err },
		"bufferdir":   func(s string) (err error) { o.BufferDir, err = expandPath(s); return err },
		"crashoutput": boolean(&o.CrashOutput),
		"neverwait":   boolean(&o.NeverWait),
		"sensitive":   func(s string) error { return o.Sensitive.UnmarshalText([]byte(s)) },
		"maxsize":     size(&o.MaxSize),
		"chunksize":   size(&o.ChunkSize),
		"buffersize":  size(&o.BufferSize),
		"maxage":      duration(&o.MaxAge),
		"chunkage":    duration(&o.ChunkAge),
		"flush":       duration(&o.FlushInterval),
		"timeout":     duration(&o.Timeout),
	}
}
