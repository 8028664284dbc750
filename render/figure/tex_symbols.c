#include "render/figure/tex_symbols.h"

#include <string.h>

#include "kernels/portable.h"

// clang-format off
static const Symbol symbols[] = {
    {"alpha", "α", SYMBOL_ITALIC}, {"beta", "β", SYMBOL_ITALIC}, {"gamma", "γ", SYMBOL_ITALIC},
    {"delta", "δ", SYMBOL_ITALIC}, {"epsilon", "ϵ", SYMBOL_ITALIC}, {"varepsilon", "ε", SYMBOL_ITALIC},
    {"zeta", "ζ", SYMBOL_ITALIC}, {"eta", "η", SYMBOL_ITALIC}, {"theta", "θ", SYMBOL_ITALIC},
    {"vartheta", "ϑ", SYMBOL_ITALIC}, {"iota", "ι", SYMBOL_ITALIC}, {"kappa", "κ", SYMBOL_ITALIC},
    {"lambda", "λ", SYMBOL_ITALIC}, {"mu", "μ", SYMBOL_ITALIC}, {"nu", "ν", SYMBOL_ITALIC},
    {"xi", "ξ", SYMBOL_ITALIC}, {"pi", "π", SYMBOL_ITALIC}, {"rho", "ρ", SYMBOL_ITALIC},
    {"varrho", "ϱ", SYMBOL_ITALIC}, {"sigma", "σ", SYMBOL_ITALIC}, {"varsigma", "ς", SYMBOL_ITALIC},
    {"tau", "τ", SYMBOL_ITALIC}, {"upsilon", "υ", SYMBOL_ITALIC}, {"phi", "ϕ", SYMBOL_ITALIC},
    {"varphi", "φ", SYMBOL_ITALIC}, {"chi", "χ", SYMBOL_ITALIC}, {"psi", "ψ", SYMBOL_ITALIC},
    {"omega", "ω", SYMBOL_ITALIC}, {"hbar", "ħ", SYMBOL_ITALIC}, {"ell", "ℓ", SYMBOL_ITALIC},
    {"Gamma", "Γ", SYMBOL_UPRIGHT}, {"Delta", "Δ", SYMBOL_UPRIGHT}, {"Theta", "Θ", SYMBOL_UPRIGHT},
    {"Lambda", "Λ", SYMBOL_UPRIGHT}, {"Xi", "Ξ", SYMBOL_UPRIGHT}, {"Pi", "Π", SYMBOL_UPRIGHT},
    {"Sigma", "Σ", SYMBOL_UPRIGHT}, {"Upsilon", "Υ", SYMBOL_UPRIGHT}, {"Phi", "Φ", SYMBOL_UPRIGHT},
    {"Psi", "Ψ", SYMBOL_UPRIGHT}, {"Omega", "Ω", SYMBOL_UPRIGHT}, {"partial", "∂", SYMBOL_UPRIGHT},
    {"nabla", "∇", SYMBOL_UPRIGHT}, {"infty", "∞", SYMBOL_UPRIGHT}, {"langle", "⟨", SYMBOL_UPRIGHT},
    {"rangle", "⟩", SYMBOL_UPRIGHT}, {"vert", "|", SYMBOL_UPRIGHT}, {"lvert", "|", SYMBOL_UPRIGHT},
    {"rvert", "|", SYMBOL_UPRIGHT}, {"mid", "|", SYMBOL_UPRIGHT}, {"|", "‖", SYMBOL_UPRIGHT},
    {"dagger", "†", SYMBOL_UPRIGHT}, {"prime", "′", SYMBOL_UPRIGHT}, {"circ", "∘", SYMBOL_UPRIGHT},
    {"degree", "°", SYMBOL_UPRIGHT}, {"uparrow", "↑", SYMBOL_UPRIGHT}, {"downarrow", "↓", SYMBOL_UPRIGHT},
    {"perp", "⊥", SYMBOL_UPRIGHT}, {"parallel", "∥", SYMBOL_UPRIGHT}, {"sum", "∑", SYMBOL_UPRIGHT},
    {"prod", "∏", SYMBOL_UPRIGHT}, {"int", "∫", SYMBOL_UPRIGHT}, {"ldots", "…", SYMBOL_UPRIGHT},
    {"dots", "…", SYMBOL_UPRIGHT}, {"cdots", "⋯", SYMBOL_UPRIGHT}, {"ast", "∗", SYMBOL_UPRIGHT},
    {"AA", "Å", SYMBOL_UPRIGHT}, {"pm", "±", SYMBOL_OPERATOR}, {"mp", "∓", SYMBOL_OPERATOR},
    {"times", "×", SYMBOL_OPERATOR}, {"cdot", "·", SYMBOL_OPERATOR}, {"otimes", "⊗", SYMBOL_OPERATOR},
    {"oplus", "⊕", SYMBOL_OPERATOR}, {"approx", "≈", SYMBOL_RELATION}, {"sim", "∼", SYMBOL_RELATION},
    {"simeq", "≃", SYMBOL_RELATION}, {"propto", "∝", SYMBOL_RELATION}, {"equiv", "≡", SYMBOL_RELATION},
    {"ne", "≠", SYMBOL_RELATION}, {"neq", "≠", SYMBOL_RELATION}, {"le", "≤", SYMBOL_RELATION},
    {"leq", "≤", SYMBOL_RELATION}, {"ge", "≥", SYMBOL_RELATION}, {"geq", "≥", SYMBOL_RELATION},
    {"ll", "≪", SYMBOL_RELATION}, {"gg", "≫", SYMBOL_RELATION}, {"in", "∈", SYMBOL_RELATION},
    {"to", "→", SYMBOL_RELATION}, {"rightarrow", "→", SYMBOL_RELATION}, {"leftarrow", "←", SYMBOL_RELATION},
    {"leftrightarrow", "↔", SYMBOL_RELATION}, {"sin", "sin", SYMBOL_FUNCTION},
    {"cos", "cos", SYMBOL_FUNCTION}, {"tan", "tan", SYMBOL_FUNCTION}, {"sinh", "sinh", SYMBOL_FUNCTION},
    {"cosh", "cosh", SYMBOL_FUNCTION}, {"tanh", "tanh", SYMBOL_FUNCTION}, {"exp", "exp", SYMBOL_FUNCTION},
    {"log", "log", SYMBOL_FUNCTION}, {"ln", "ln", SYMBOL_FUNCTION}, {"min", "min", SYMBOL_FUNCTION},
    {"max", "max", SYMBOL_FUNCTION}, {"arg", "arg", SYMBOL_FUNCTION}, {"Re", "Re", SYMBOL_FUNCTION},
    {"Im", "Im", SYMBOL_FUNCTION}, {"Tr", "Tr", SYMBOL_FUNCTION}, {"bar", "\u0304", SYMBOL_ACCENT},
    {"hat", "\u0302", SYMBOL_ACCENT}, {"tilde", "\u0303", SYMBOL_ACCENT}, {"dot", "\u0307", SYMBOL_ACCENT},
    {"ddot", "\u0308", SYMBOL_ACCENT}, {"vec", "\u20D7", SYMBOL_ACCENT}, {",", "\u2009", SYMBOL_UPRIGHT},
    {":", "\u2005", SYMBOL_UPRIGHT}, {";", "\u2004", SYMBOL_UPRIGHT}, {" ", " ", SYMBOL_UPRIGHT},
    {"quad", "\u2003", SYMBOL_UPRIGHT}, {"qquad", "\u2003\u2003", SYMBOL_UPRIGHT}, {"!", "", SYMBOL_UPRIGHT},
    {"left", "", SYMBOL_UPRIGHT}, {"right", "", SYMBOL_UPRIGHT},
};
// clang-format on

const Symbol *tex_symbol(const char *name) {
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (strcmp(symbols[i].name, name) == 0)
            return &symbols[i];
    return NULL;
}
