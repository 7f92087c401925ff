/* Appends text from outside so that it stays text in each format. NULL appends nothing. */
#ifndef REPORTS_ESCAPE_H
#define REPORTS_ESCAPE_H

#include "common/str.h"

/* For XML and HTML, in an element or in a quoted attribute. */
void escape_xml(Buffer *out, const char *text);
/* For GitHub's Markdown, on one line: in a paragraph, a list item or a table's cell. */
void escape_markdown(Buffer *out, const char *text);
/* The same as a code span. In a table's cell, use escape_markdown. */
void escape_markdown_code(Buffer *out, const char *text);
/* For a workflow command's message, and for the value of one of its properties. */
void escape_workflow_message(Buffer *out, const char *text);
void escape_workflow_property(Buffer *out, const char *text);

/* Whole lines for a terminal or a CI log, in which nothing is a control or a workflow command. */
char *escape_log(Arena *arena, const char *lines);
/* The text, or its first `most` bytes and "...", cut between characters. NULL gives "". */
const char *escape_clip(Arena *arena, const char *text, size_t most);

#endif
