// Files in a temporary folder, which is removed when the program ends.
#pragma once

// Each makes the folders on the way, and gives a path that is valid until the next call.
const char *scratch_path(const char *name);
const char *scratch_write(const char *name, const char *text);
