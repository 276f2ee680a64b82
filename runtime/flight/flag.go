package flight

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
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
// neverwait and timeout. The word "memory" asks for a ring with the defaults.
type Flag struct {
	// Options are the program's defaults until Set changes them.
	Options Options
	given   []string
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
	var places []string
	for item := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(item, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if err := o.set(key, value); err != nil {
			return err
		}
		if key == "path" || key == "dir" || key == "memory" {
			places = append(places, key)
		}
	}
	if len(places) > 1 {
		return fmt.Errorf("%s and %s exclude each other", places[0], places[1])
	}
	if err := o.check(); err != nil {
		return err
	}
	f.Options, f.given = o, append(f.given, text)
	return nil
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
	case key == "":
		return nil
	case set == nil:
		return fmt.Errorf("there is no option %q%s", key, names.Hint(key, maps.Keys(setters)))
	case value == "" && key != "memory":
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
	return map[string]func(string) error{
		"name":   func(s string) error { o.Name = s; return nil },
		"path":   func(s string) error { o.Path, o.Dir = s, ""; return nil },
		"dir":    func(s string) error { o.Path, o.Dir = "", s; return nil },
		"memory": func(string) error { o.Path, o.Dir = "", ""; return nil },
		"settings": func(s string) error {
			settings, err := LoadSettings(s)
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
		"neverwait":  func(s string) (err error) { o.NeverWait, err = strconv.ParseBool(s); return err },
		"maxsize":    size(&o.MaxSize),
		"chunksize":  size(&o.ChunkSize),
		"buffersize": size(&o.BufferSize),
		"maxage":     duration(&o.MaxAge),
		"chunkage":   duration(&o.ChunkAge),
		"flush":      duration(&o.FlushInterval),
		"timeout":    duration(&o.Timeout),
	}
}
