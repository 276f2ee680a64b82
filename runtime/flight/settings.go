package flight

import "github.com/eventgen/eventgen/runtime/internal/settings"

// A Setting gives a value to one setting of some event types. It has these fields:
//
//	Event    string // a full name, a name without its namespace, or a glob for either
//	Name     string // enabled, threshold, stackTrace, period, throttle, retain, cutoff or level
//	Value    string // in Go's spelling or the JDK's; "default" stands for the catalog's
//	Optional bool   // it is no error if the setting applies to no event
type Setting = settings.Setting

// Settings is a slice of [Setting]. They apply in order, so a later one overrides an earlier
// one. Its String method returns them as [ParseSettings] reads them.
type Settings = settings.Settings

// ParseSettings reads settings that commas or line ends separate, such as
// "shop.*#enabled=false,shop.Request#threshold=5ms".
func ParseSettings(text string) (Settings, error) { return settings.Parse(text) }

// LoadSettings reads a .jfc file, the JDK's format for settings. Such a file is
// shared between programs, so it may say anything of events that this one lacks.
// A wrong value for one of its own events, or a slip in such a name, is an error.
func LoadSettings(path string) (Settings, error) { return settings.Load(path) }
