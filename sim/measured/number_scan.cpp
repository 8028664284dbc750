#include "sim/measured/number_scan.h"

#include <charconv>

const char *number_scan(const char *start, const char *end, double *number) {
    bool has_plus = end - start > 1 && start[0] == '+' && start[1] != '-';
    std::from_chars_result result = std::from_chars(start + has_plus, end, *number);
    return result.ec == std::errc() ? result.ptr : nullptr;
}
