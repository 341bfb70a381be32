#pragma once

// However a process ends, its report is written: after the program's own static destructors at an exit, before `_exit`
// or `exec` takes effect, and before a fatal signal does. The child of a fork reports only what it did itself.

namespace warpscope {

class Session;

/// Leaves alone a signal that the program already handles or ignores, unless it is a crash.
void watchForEnd(Session& session);

/// Call this before each use of the session. The first time in the child of a fork, it starts the child's own report.
void noticeFork();

}  // namespace warpscope
