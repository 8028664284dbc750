uniform vec2 screen; // pixels
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 texture_position;
layout(location = 2) in vec4 straight_colour;
out vec2 uv;
out vec4 tint;

void main() {
    uv = texture_position;
    tint = vec4(straight_colour.rgb * straight_colour.a, straight_colour.a);
    gl_Position = vec4(2.0 * position.x / screen.x - 1.0, 1.0 - 2.0 * position.y / screen.y, 0.0, 1.0);
}
