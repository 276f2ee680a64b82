// Package text is a folder of helpers for the text that people type and read: names,
// the values of settings, XML files and the terminal.
//
// The generator, the runtime and the commands all use them, so they lie outside all three
// and import none of them. They are not for applications, and change without notice.
package text
