// Package shm keeps files in shared memory that outlive a process, and finds those that dead ones have left.
//
// A file is a header and then extents, each of whole pages. Its owner maps some extents, and writes others as
// cells, whose contents it replaces as a whole. Beyond the last extent lies what Go's runtime wrote as it crashed.
// The owner holds a lock on the file, which the kernel ends when it dies. A process id would not tell that across containers.
//
// Touching a page that the file lacks is fatal on a full file system. So a page is allocated before it is
// touched, and a dead process's file is only ever read with system calls.
package shm
