#include "render/gl/objects.h"

#include <stdio.h>

#include "sim/assets.h"

static bool attach_shader(GLuint program, GLenum stage, const char *name, const char *definitions,
                          Error *error) {
    char path[64];
    snprintf(path, sizeof path, "assets/shaders/%s.%s", name, stage == GL_VERTEX_SHADER ? "vert" : "frag");
    GLuint shader = glCreateShader(stage);
    const char *source[] = {"#version 330 core\n", definitions, asset_find(path)->data};
    glShaderSource(shader, COUNT_OF(source), source, NULL);
    glCompileShader(shader);
    GLint compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled) {
        glAttachShader(program, shader);
    } else {
        char log[512];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        error_set(error, STATUS_FAILED, "OpenGL cannot compile %s: %s", path, log);
    }
    glDeleteShader(shader);
    return compiled;
}

static bool link_program(GLuint program, const char *name, Error *error) {
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked)
        return true;
    char log[512];
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    return error_set(error, STATUS_FAILED, "OpenGL cannot link the %s shaders: %s", name, log);
}

GLuint program_create(const char *name, const char *definitions, Error *error) {
    GLuint program = glCreateProgram();
    if (attach_shader(program, GL_VERTEX_SHADER, name, definitions, error) &&
        attach_shader(program, GL_FRAGMENT_SHADER, name, definitions, error) &&
        link_program(program, name, error))
        return program;
    glDeleteProgram(program);
    return 0;
}

GLuint texture_create(GLint filter) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}
