// Types, arguments and declarations as C++ text, for messages and __PRETTY_FUNCTION__.
#pragma once

#include "front/declaration.h"

void type_print(Front *front, Text *text, Type *type);
void argument_print(Front *front, Text *text, const TemplateArgument *argument);
void arguments_print(Front *front, Text *text, const TemplateArguments *arguments); // with the angle brackets
void decl_print(Front *front, Text *text, Decl *decl);                              // its qualified name
void function_print(Front *front, Text *text, Decl *function);                      // with its signature
const char *decl_name_text(Front *front, Decl *decl);
