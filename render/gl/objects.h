// Makes the OpenGL objects that the rest of this folder shares.
#pragma once

#include <GL/glew.h>

#include "kernels/error.h"

// Links assets/shaders/NAME.vert and NAME.frag, in GLSL 3.30, each after the definitions. 0 on failure.
GLuint program_create(const char *name, const char *definitions, Error *error);

// Leaves the texture bound, with no storage yet.
GLuint texture_create(GLint filter);
