// Package fileset reads many recordings as one: paths go in, and each event comes out
// once. It lies beneath flight.ReadFile and eventgen's commands.
//
// [Open] finds the files, unpacks those that are compressed, and notes where each chunk
// lies. Such a note is a piece. Pieces are small, and chunks are loaded only while they
// are read, so memory does not grow with the input.
//
// People hand over the same events in many forms: a live folder and its copies, dumps,
// repairs, excerpts. Before the first event is read, the set settles which piece owns
// each event, by rules that do not depend on the order of the files:
//
//   - Copies. A chunk's manifest names the runs of records that it holds, and the first
//     piece in order of preference to hold a run owns it. Copies of a chunk that has no
//     manifest, such as a JVM's, are matched by content.
//   - Rivals. Two recordings of one process each write their own records, and may sample
//     them differently. Where they overlap, the fuller one answers for each type and
//     stretch of time.
//
// Only pieces that may have a copy or a rival are loaded for this. Before a scan, the set
// also reads the recordings that had a throttle, to settle what [Represents] returns.
//
// If some files declare earlier names, the others are read under the later ones.
//
// [Set.InOrder] then gives the events in order of time, and [Set.Scan] gives the chunks
// to several goroutines at once. Damage does not stop either: it is in [Set.Err]
// afterwards. A Set does one of these at a time.
package fileset
