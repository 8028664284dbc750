// Alpha is premultiplied throughout, as Cairo's is. TINTED and TEXTURED are constants. Mesa's software
// renderer has a quick path for a texture alone, if its coordinates are interpolated in the default way.
uniform sampler2D image;
in vec2 uv;
in vec4 tint;
out vec4 colour;

void main() {
    colour = (TINTED ? tint : vec4(1.0)) * (TEXTURED ? texture(image, uv) : vec4(1.0));
}
