// Package jfr reads and writes the file format of Java Flight Recorder.
//
// A file is a sequence of chunks. Each chunk stands alone: it holds a header,
// metadata that describes every type, checkpoints with the pooled values that
// events refer to by key, and the events.
//
// [Events] reads any JFR 2.x file, whether eventgen or a JVM wrote it, one
// chunk at a time. To read events as generated structs, use flight.Read.
//
// [WriteChunk] and [LiveChunk] frame records that the caller has encoded.
// Programs record through package flight and do not need them.
package jfr
