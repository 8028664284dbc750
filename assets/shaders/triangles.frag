// Alpha is premultiplied throughout, as Cairo's is.
uniform sampler2D image;
noperspective in vec2 uv;
noperspective in vec4 tint;
out vec4 colour;

void main() {
    colour = tint * texture(image, uv);
}
