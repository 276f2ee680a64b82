// Package settings knows what a recording wants of each event type: it parses and checks
// settings, and keeps those in force along with the ones that they replaced.
package settings

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/setting"
)

// A Setting gives a value to one setting of some event types.
type Setting struct {
	// Event is a full name, a name without its namespace, or a glob for either. An earlier name serves too.
	Event string
	// Name is enabled, threshold, stackTrace, period, throttle, retain, cutoff or level.
	Name string
	// Value is in Go's spelling or the JDK's. "default" stands for the catalog's.
	Value string
	// Optional says that it is no error if the setting applies to no event.
	Optional bool
}

func (s Setting) String() string { return s.Event + "#" + s.Name + "=" + s.Value }

// Settings apply in order, so a later one overrides an earlier one.
type Settings []Setting

// String returns the settings as flight.ParseSettings reads them.
func (list Settings) String() string {
	parts := make([]string, len(list))
	for i, s := range list {
		parts[i] = s.String()
	}
	return strings.Join(parts, ",")
}

const (
	defaultValue = "default"
	maxLength    = 1024
)

// Parse reads settings that commas or line ends separate.
func Parse(text string) (Settings, error) {
	var list Settings
	var errs []error
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\n' }) {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		event, rest, _ := strings.Cut(item, "#")
		name, value, ok := strings.Cut(rest, "=")
		if !ok {
			errs = append(errs, fmt.Errorf(`setting %q: write it as event#name=value, as in "shop.Request#threshold=5ms"`, item))
			continue
		}
		s, err := Setting{Event: strings.TrimSpace(event), Name: strings.TrimSpace(name), Value: value}.normalize()
		list = append(list, s)
		if err != nil {
			errs = append(errs, fmt.Errorf("setting %q: %w", item, err))
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return list, nil
}

func (s Setting) normalize() (Setting, error) {
	if len(s.Event) > maxLength || len(s.Value) > maxLength {
		return s, fmt.Errorf("it is longer than the limit of %d bytes", maxLength)
	}
	if _, err := path.Match(s.Event, ""); err != nil || s.Event == "" {
		return s, fmt.Errorf("%q is not an event's name or a glob", s.Event)
	}
	if !slices.Contains(setting.Names, s.Name) {
		return s, fmt.Errorf("there is no setting %q%s", s.Name, names.Hint(s.Name, slices.Values(setting.Names)))
	}
	var err error
	s.Value = strings.TrimSpace(s.Value)
	if s.Value != defaultValue {
		s.Value, err = setting.Normalize(s.Name, s.Value)
	}
	return s, err
}

// checked returns the settings in normal form, or all that is wrong with them.
func (list Settings) checked(events []*registry.Event) (Settings, error) {
	checked := make(Settings, len(list))
	var errs []error
	for i, s := range list {
		var err error
		checked[i], err = s.normalize()
		if err == nil && !s.Optional {
			err = checked[i].checkUse(events)
		}
		if err == nil {
			checked[i].Event, err = checked[i].fullName(events)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("setting %q: %w", s.String(), err))
		}
	}
	return checked, errors.Join(errs...)
}

func (s Setting) checkUse(events []*registry.Event) error {
	matched, err := matches(s.Event, events)
	if err != nil || slices.ContainsFunc(matched, s.fits) {
		return err
	}
	e := matched[0]
	if len(e.Schema.Levels) > 0 && s.Name == setting.Level {
		return fmt.Errorf("the levels of %s are %s", e.Schema.Name, strings.Join(e.Schema.Levels, ", "))
	}
	var has []string
	for _, v := range defaults(e) {
		has = append(has, v.Name)
	}
	return fmt.Errorf("%s has no %s; its settings are %s", e.Schema.Name, s.Name, strings.Join(has, ", "))
}

// fullName returns the one name that a short name stands for, so that it never comes to mean a second.
// It leaves any other pattern as it is.
func (s Setting) fullName(events []*registry.Event) (string, error) {
	if strings.Contains(s.Event, ".") || names.IsGlob(s.Event) {
		return s.Event, nil
	}
	fitting := namesOf(events, func(e *registry.Event) bool { return Selects(s.Event, e) && s.fits(e) })
	if len(fitting) == 0 {
		return s.Event, nil
	}
	return fitting[0], names.CheckUnambiguous(s.Event, fitting)
}

func namesOf(events []*registry.Event, wanted func(*registry.Event) bool) (list []string) {
	for _, e := range events {
		if wanted == nil || wanted(e) {
			list = append(list, e.Schema.Name)
		}
	}
	return list
}

// Selects reports whether a pattern fits an event's name, or is an earlier one.
func Selects(pattern string, e *registry.Event) bool {
	return names.Matches(pattern, e.Schema.Name, e.Schema.Was...)
}

// Match returns the events that a pattern selects. It fails if there are none, or if a short name fits several.
func Match(pattern string, events []*registry.Event) ([]*registry.Event, error) {
	matched, err := matches(pattern, events)
	if err != nil {
		return nil, err
	}
	return matched, names.CheckUnambiguous(pattern, namesOf(matched, nil))
}

func matches(pattern string, events []*registry.Event) ([]*registry.Event, error) {
	var matched []*registry.Event
	var all []string
	for _, e := range events {
		all = append(all, e.Schema.Name)
		if Selects(pattern, e) {
			matched = append(matched, e)
		}
	}
	switch {
	case len(matched) > 0:
		return matched, nil
	case len(all) == 0:
		return nil, fmt.Errorf("no event matches %q: the program imports no generated package", pattern)
	}
	return nil, fmt.Errorf("no event matches %q; the nearest is %s", pattern, names.NearestEvent(pattern, all))
}

// fits reports whether the event has the setting, and can take its value.
func (s Setting) fits(e *registry.Event) bool {
	if s.Name == setting.Level && s.Value != defaultValue {
		return slices.Contains(e.Schema.Levels, s.Value)
	}
	return defaults(e).value(s.Name) != ""
}

// defaults returns the settings of an event. Any event can be retained, and any that is not
// periodic can be throttled, whether or not its catalog foresaw the need.
func defaults(e *registry.Event) Settings {
	var list Settings
	for _, s := range e.Schema.Settings {
		list = append(list, Setting{Event: e.Schema.Name, Name: s.Name, Value: s.Default})
	}
	if !e.Schema.Periodic && list.value(setting.Throttle) == "" {
		list = append(list, Setting{Event: e.Schema.Name, Name: setting.Throttle, Value: "off"})
	}
	if list.value(setting.Retain) == "" {
		list = append(list, Setting{Event: e.Schema.Name, Name: setting.Retain, Value: "false"})
	}
	return list
}

// applyTo returns the settings of an event under the list.
func (list Settings) applyTo(e *registry.Event) Settings {
	values := defaults(e)
	for i := range values {
		for _, s := range slices.Backward(list) {
			if s.Name == values[i].Name && Selects(s.Event, e) && s.fits(e) {
				if s.Value != defaultValue {
					values[i].Value = s.Value
				}
				break
			}
		}
	}
	return values
}

// value returns the named one of an event's settings, or "".
func (list Settings) value(name string) string {
	for _, s := range list {
		if s.Name == name {
			return s.Value
		}
	}
	return ""
}
