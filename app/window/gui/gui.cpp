// Builds with ImGui 1.86 and later. Its own SDL and OpenGL back ends are not used, because distributions
// package them under different names, or not at all.
#include "app/window/gui/gui.h"

#include <SDL.h>
#include <imgui.h>
#include <vector>

#include "kernels/clock.h"

static_assert(sizeof(ImDrawVert) == sizeof(Vertex) && sizeof(ImDrawIdx) == sizeof(uint16_t));

// ImGui keeps one context for the process, and these belong with it.
static struct {
    std::vector<std::vector<ImWchar>> ranges;
    double font_size[FONT_COUNT];
    double frame_time;
    bool on_top;
    char *pasted;
} face;

static ImVec2 vector(double x, double y) {
    return {(float)x, (float)y};
}

static ImVec2 start_of(Rect place) {
    return vector(place.x, place.y);
}

static ImVec2 end_of(Rect place) {
    return vector(place.x + place.width, place.y + place.height);
}

// ImGui keeps one word for each run of triangles, which holds TriangleRun's `texture` and `opaque`.
static ImTextureID paint(unsigned texture, bool opaque) {
    return (ImTextureID)((uintptr_t)texture << 1 | opaque);
}

static const struct {
    SDL_Keycode sdl;
    ImGuiKey imgui;
} editing_keys[] = {
    {SDLK_LEFT, ImGuiKey_LeftArrow},
    {SDLK_RIGHT, ImGuiKey_RightArrow},
    {SDLK_HOME, ImGuiKey_Home},
    {SDLK_END, ImGuiKey_End},
    {SDLK_DELETE, ImGuiKey_Delete},
    {SDLK_BACKSPACE, ImGuiKey_Backspace},
    {SDLK_RETURN, ImGuiKey_Enter},
    {SDLK_ESCAPE, ImGuiKey_Escape},
    {SDLK_TAB, ImGuiKey_Tab},
    {SDLK_a, ImGuiKey_A},
    {SDLK_c, ImGuiKey_C},
    {SDLK_v, ImGuiKey_V},
    {SDLK_x, ImGuiKey_X},
    {SDLK_z, ImGuiKey_Z},
};

void gui_create(void) {
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.ConfigInputTextCursorBlink = false; // an idle window draws nothing
    io.KeyRepeatDelay = FLT_MAX;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    io.SetClipboardTextFn = [](void *, const char *text) { SDL_SetClipboardText(text); };
    io.GetClipboardTextFn = [](void *) -> const char * {
        SDL_free(face.pasted);
        return face.pasted = SDL_GetClipboardText();
    };
#if IMGUI_VERSION_NUM >= 18700
    io.ConfigInputTrickleEventQueue = false;
#else
    for (auto key : editing_keys)
        io.KeyMap[key.imgui] = key.imgui;
#endif
}

void gui_destroy(void) {
    ImGui::DestroyContext();
    SDL_free(face.pasted);
    face = {};
}

void gui_set_fonts(const FontPart *parts, size_t count, Triangles *triangles) {
    ImFontAtlas *atlas = ImGui::GetIO().Fonts;
    atlas->Clear();
    face.ranges.assign(count, {});
    for (size_t i = 0; i < count; i++) {
        for (const uint16_t *character = parts[i].ranges; *character; character++)
            face.ranges[i].push_back(*character);
        face.ranges[i].push_back(0);
        ImFontConfig config;
        config.MergeMode = i > 0 && parts[i].font == parts[i - 1].font;
        config.FontNo = parts[i].index;
        config.OversampleH = 2;
        config.SizePixels = (float)(face.font_size[parts[i].font] = parts[i].size);
        if (parts[i].file)
            atlas->AddFontFromFileTTF(parts[i].file, config.SizePixels, &config, face.ranges[i].data());
        else
            atlas->AddFontDefault(&config);
    }
    unsigned char *coverage;
    int width, height;
    atlas->GetTexDataAsAlpha8(&coverage, &width, &height);
    atlas->SetTexID(paint(triangles_set_glyphs(triangles, coverage, width, height), false));
}

void gui_set_look(const GuiLook *look) {
    ImGuiStyle &style = ImGui::GetStyle();
    float scale = (float)look->scale;
    style.WindowPadding = style.ItemSpacing = {0, 0};
    style.WindowMinSize = {1, 1};
    style.WindowBorderSize = style.ChildBorderSize = 0;
    style.PopupRounding = style.FrameRounding = style.ScrollbarRounding = 6 * scale;
    style.ScrollbarSize = 10 * scale;
    const std::pair<ImGuiCol, Rgba> colours[] = {
        {ImGuiCol_Text, look->text},
        {ImGuiCol_FrameBg, look->field},
        {ImGuiCol_TextSelectedBg, look->selection},
        {ImGuiCol_PopupBg, look->menu},
        {ImGuiCol_Border, look->border},
        {ImGuiCol_ScrollbarBg, 0},
        {ImGuiCol_ScrollbarGrab, look->scrollbar},
        {ImGuiCol_ScrollbarGrabHovered, look->scrollbar},
        {ImGuiCol_ScrollbarGrabActive, look->scrollbar},
    };
    for (auto [use, colour] : colours)
        style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
}

#if IMGUI_VERSION_NUM >= 18700
#define SET_INPUT(before_1_87, after) after
#else
#define SET_INPUT(before_1_87, after) before_1_87
#endif

static void take_key(ImGuiIO &io, SDL_Keysym key, bool down) {
    bool control = key.mod & KMOD_CTRL, shift = key.mod & KMOD_SHIFT;
    SET_INPUT(io.KeyCtrl = control, io.AddKeyEvent(ImGuiMod_Ctrl, control));
    SET_INPUT(io.KeyShift = shift, io.AddKeyEvent(ImGuiMod_Shift, shift));
    for (auto known : editing_keys)
        if (known.sdl == (key.sym == SDLK_KP_ENTER ? (SDL_Keycode)SDLK_RETURN : key.sym))
            SET_INPUT(io.KeysDown[known.imgui] = down, io.AddKeyEvent(known.imgui, down));
}

static void move_pointer(ImGuiIO &io, ImVec2 to) {
    SET_INPUT(io.MousePos = to, io.AddMousePosEvent(to.x, to.y));
}

void gui_take_event(const SDL_Event *event, double density) {
    ImGuiIO &io = ImGui::GetIO();
    Uint32 type = event->type;
    if (type == SDL_MOUSEMOTION) {
        move_pointer(io, vector(event->motion.x * density, event->motion.y * density));
    } else if ((type == SDL_MOUSEBUTTONDOWN || type == SDL_MOUSEBUTTONUP) &&
               event->button.button == SDL_BUTTON_LEFT) {
        move_pointer(io, vector(event->button.x * density, event->button.y * density));
        SET_INPUT(io.MouseDown[0] = event->button.state, io.AddMouseButtonEvent(0, event->button.state));
    } else if (type == SDL_MOUSEWHEEL) {
        SET_INPUT(io.MouseWheel += event->wheel.preciseY, io.AddMouseWheelEvent(0, event->wheel.preciseY));
    } else if (type == SDL_KEYDOWN || type == SDL_KEYUP) {
        take_key(io, event->key.keysym, type == SDL_KEYDOWN);
    } else if (type == SDL_TEXTINPUT) {
        io.AddInputCharactersUTF8(event->text.text);
    } else if (type == SDL_WINDOWEVENT && event->window.event == SDL_WINDOWEVENT_LEAVE && !io.MouseDown[0]) {
        move_pointer(io, {-FLT_MAX, -FLT_MAX});
    }
}

void gui_begin_frame(int width, int height) {
    ImGuiIO &io = ImGui::GetIO();
    double now = clock_seconds();
    io.DeltaTime = (float)SDL_clamp(now - face.frame_time, 1e-6, 1.0);
    face.frame_time = now;
    io.DisplaySize = vector(width, height);
    ImGui::NewFrame();
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(io.DisplaySize);
    ImGui::Begin("window", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoNav);
}

void gui_end_frame(void) {
    ImGui::End();
    ImGui::Render();
}

void gui_render(Triangles *triangles) {
    const ImDrawData *data = ImGui::GetDrawData();
    for (int i = 0; i < data->CmdListsCount; i++) {
        const ImDrawList *list = data->CmdLists[i];
        triangles_load(triangles, (const Vertex *)list->VtxBuffer.Data, list->VtxBuffer.Size,
                       list->IdxBuffer.Data, list->IdxBuffer.Size);
        for (const ImDrawCmd &command : list->CmdBuffer) {
            ImVec4 clip = command.ClipRect;
            uintptr_t word = (uintptr_t)command.GetTexID();
            TriangleRun run = {unsigned(word >> 1),
                               bool(word & 1),
                               command.VtxOffset,
                               command.IdxOffset,
                               command.ElemCount,
                               clip.x,
                               clip.y,
                               clip.z,
                               clip.w};
            triangles_draw(triangles, &run);
        }
    }
}

static Rect free_room(void) {
    ImVec2 start = ImGui::GetCursorScreenPos(), size = ImGui::GetContentRegionAvail();
    return {start.x, start.y, size.x, size.y};
}

static void extend_contents(double bottom) {
    ImGui::SetCursorScreenPos(vector(ImGui::GetWindowPos().x, bottom));
    ImGui::Dummy({0, 0});
}

Rect gui_begin_panel(const char *name, Rect place, Rgba background, double rounding) {
    ImGui::SetCursorScreenPos(start_of(place));
    ImGui::PushStyleColor(ImGuiCol_ChildBg, background);
    ImGui::PushStyleVar(ImGuiStyleVar_ChildRounding, (float)rounding);
    ImGui::BeginChild(name, vector(SDL_max(place.width, 1), SDL_max(place.height, 1)), false,
                      ImGuiWindowFlags_NoNav);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    return free_room();
}

void gui_end_panel(double bottom) {
    extend_contents(bottom);
    ImGui::EndChild();
}

void gui_scroll_to(Rect place) {
    double top = (double)ImGui::GetWindowPos().y, bottom = top + (double)ImGui::GetWindowHeight();
    double shift = SDL_min(place.y - top, SDL_max(place.y + place.height - bottom, 0));
    ImGui::SetScrollY(ImGui::GetScrollY() + (float)shift);
}

void gui_open_menu(const char *name) {
    ImGui::OpenPopup(name);
}

bool gui_begin_menu(const char *name, Rect place, Rect *contents) {
    ImGui::SetNextWindowPos(start_of(place));
    ImGui::SetNextWindowSize(vector(place.width, place.height));
    if (!ImGui::BeginPopup(name, ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav))
        return false;
    *contents = free_room();
    return true;
}

void gui_end_menu(double bottom, bool close) {
    extend_contents(bottom);
    if (close || ImGui::IsKeyPressed(ImGuiKey_Escape))
        ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

bool gui_menu_is_open(void) {
    return ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
}

Touch gui_target(const char *name, Rect place) {
    ImGui::SetCursorScreenPos(start_of(place));
    bool clicked = ImGui::InvisibleButton(name, vector(SDL_max(place.width, 1), SDL_max(place.height, 1)));
    bool hovered = ImGui::IsItemHovered();
    return {hovered,
            ImGui::IsItemActivated(),
            ImGui::IsItemActive(),
            ImGui::IsItemDeactivated(),
            clicked,
            hovered && ImGui::IsMouseDoubleClicked(0)};
}

ScreenPoint gui_pointer(void) {
    return {ImGui::GetIO().MousePos.x, ImGui::GetIO().MousePos.y};
}

double gui_wheel(void) {
    return ImGui::GetIO().MouseWheel;
}

Typing gui_text_entry(const char *name, Rect place, char *text, size_t size, bool take_keyboard) {
    ImGui::SetCursorScreenPos(start_of(place));
    ImGui::SetNextItemWidth((float)place.width);
    double font = face.font_size[FONT_BODY];
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, vector(font / 2, (place.height - font) / 2));
    ImGui::PushID(name);
    if (take_keyboard)
        ImGui::SetKeyboardFocusHere();
    ImGui::InputText("", text, size, ImGuiInputTextFlags_AutoSelectAll);
    ImGui::PopID();
    ImGui::PopStyleVar();
    bool left = ImGui::IsItemDeactivated();
    return {ImGui::IsItemActive(), left && ImGui::IsKeyPressed(ImGuiKey_Enter), left};
}

static ImDrawList *sheet(void) {
    return face.on_top ? ImGui::GetForegroundDrawList() : ImGui::GetWindowDrawList();
}

void gui_draw_on_top(bool on) {
    face.on_top = on;
}

void gui_push_clip(Rect place) {
    sheet()->PushClipRect(start_of(place), end_of(place), true);
}

void gui_pop_clip(void) {
    sheet()->PopClipRect();
}

void gui_fill(Rect place, Rgba colour, double rounding) {
    const double large = 10000; // pixels, from which a run of its own is cheaper than the glyphs' texture
    bool apart = place.width * place.height >= large;
    if (apart)
        sheet()->PushTextureID(paint(0, rounding == 0 && colour >> 24 == 0xFF));
    sheet()->AddRectFilled(start_of(place), end_of(place), colour, (float)rounding);
    if (apart)
        sheet()->PopTextureID();
}

void gui_outline(Rect place, Rgba colour, double rounding, double thickness) {
    sheet()->AddRect(start_of(place), end_of(place), colour, (float)rounding, 0, (float)thickness);
}

static ImDrawList *follow(const ScreenPoint *points, size_t count) {
    for (size_t i = 0; i < count; i++)
        sheet()->PathLineTo(vector(points[i].x, points[i].y));
    return sheet();
}

void gui_line(const ScreenPoint *points, size_t count, Rgba colour, double thickness) {
    follow(points, count)->PathStroke(colour, 0, (float)thickness);
}

void gui_polygon(const ScreenPoint *points, size_t count, Rgba colour) {
    follow(points, count)->PathFillConvex(colour);
}

void gui_disc(ScreenPoint centre, double radius, Rgba colour) {
    sheet()->AddCircleFilled(vector(centre.x, centre.y), (float)radius, colour);
}

void gui_ring(ScreenPoint centre, double radius, Rgba colour, double thickness) {
    sheet()->AddCircle(vector(centre.x, centre.y), (float)radius, colour, radius > 100 ? 128 : 0,
                       (float)thickness);
}

void gui_image(unsigned texture, bool opaque, Rect place, Rect part) {
    sheet()->AddImage(paint(texture, opaque), start_of(place), end_of(place), start_of(part), end_of(part));
}

static ImFont *glyphs(Font font) {
    return ImGui::GetIO().Fonts->Fonts[font];
}

void gui_text(Font font, ScreenPoint at, Rgba colour, const char *text) {
    gui_small_text(font, 1, at, colour, text);
}

void gui_small_text(Font font, double size, ScreenPoint at, Rgba colour, const char *text) {
    sheet()->AddText(glyphs(font), (float)(size * face.font_size[font]), vector(at.x, at.y), colour, text);
}

ScreenPoint gui_text_size(Font font, const char *text) {
    ImVec2 size = glyphs(font)->CalcTextSizeA((float)face.font_size[font], FLT_MAX, 0, text);
    return {size.x, size.y};
}

size_t gui_line_length(Font font, const char *text, double width) {
    const char *end = text + strcspn(text, "\n"), *fits;
    glyphs(font)->CalcTextSizeA((float)face.font_size[font], (float)width, 0, text, end, &fits);
    const char *space = fits;
    while (fits < end && space > text && *space != ' ')
        space--;
    return space > text ? space - text : (fits > text ? fits : end) - text;
}
