// Turns each of a map's values into its colour. LOGARITHMIC, TINTED and LISTED are constants, because a
// software renderer pays for both sides of a branch.
uniform usampler2D values;  // a double's low and high words
uniform sampler2D palette;  // row 0: the colour map; row 1: a tint for each worker
uniform usampler2D workers;
uniform usampler2D places;  // row 0: the point for each column of pixels; row 1: for each row
uniform vec2 scale;         // from a value, or its log2, to 0..1: offset and factor
out vec4 colour;

// OpenGL 3.3 has no doubles, so the exponent and the leading bits move into a float.
float as_float(uvec2 words) {
    int exponent = int((words.y >> 20) & 0x7ffu) - 1023 + 127;
    uint fraction = (words.y & 0xfffffu) << 3 | words.x >> 29;
    uint size = exponent <= 0 ? 0u : uint(min(exponent, 254)) << 23 | fraction;
    return uintBitsToFloat(words.y & 0x80000000u | size);
}

void main() {
    ivec2 point = ivec2(gl_FragCoord.xy);
    if (LISTED)
        point = ivec2(texelFetch(places, ivec2(point.x, 0), 0).x, texelFetch(places, ivec2(point.y, 1), 0).x);
    uvec2 words = texelFetch(values, point, 0).xy;
    float value = as_float(words);
    if (LOGARITHMIC)
        value = log2(max(value, 1e-37));
    int shade = int(clamp((value - scale.x) * scale.y * 256.0, 0.0, 255.0));
    vec3 rgb = texelFetch(palette, ivec2(shade, 0), 0).rgb;
    if (TINTED) {
        int worker = int(texelFetch(workers, point, 0).x & 255u);
        rgb = mix(rgb, texelFetch(palette, ivec2(worker, 1), 0).rgb, 0.45);
    }
    bool finite = (words.y & 0x7ff00000u) != 0x7ff00000u;
    colour = vec4(finite ? rgb : vec3(0.5), 1.0); // opaque, so that it needs no blending
}
