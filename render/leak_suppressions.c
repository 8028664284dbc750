// Fontconfig keeps its pointers as offsets, so LeakSanitizer takes all that it holds for lost, and D-Bus and
// Xlib leave a little behind when the window closes. Only the sanitizer calls these.
// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_options(void);

const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig\nleak:libdbus-1\nleak:libX11";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
// NOLINTEND(bugprone-reserved-identifier)
