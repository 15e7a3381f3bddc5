/* Values for JSON. */
#pragma once

#include <jansson.h>

/* A JSON string for any bytes, or null for NULL. */
json_t *json_from_text(const char *text);

/* A number to nine decimal places, or null for NAN. */
json_t *json_from_measure(double number);
