#include "source/lexer.h"

#include <ctype.h>
#include <string.h>

/* A branch of a conditional, and how much had been read when it began. */
struct branch {
    size_t code_count, macro_count;
    int line;
    bool is_zero;
};

struct lexer {
    struct source *source;
    const char *at;
    int line;
    VEC(struct token) macro_tokens;
    VEC(struct branch) branches;
};

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (unsigned char)byte >= 0x80;
}

static size_t splice_length(const char *at)
{
    size_t blanks = *at == '\\' ? strspn(at + 1, " \t\r") : 0;

    return *at == '\\' && at[1 + blanks] == '\n' ? 2 + blanks : 0;
}

static void advance_to(struct lexer *lexer, const char *end)
{
    for (; lexer->at < end; lexer->at++)
        lexer->line += *lexer->at == '\n';
}

/* Skips blanks and comments, and stops at the end of the logical line. */
static void skip_space(struct lexer *lexer)
{
    for (;;) {
        const char *end = lexer->at;

        if (splice_length(end)) {
            end += splice_length(end);
        } else if (end[0] == '/' && end[1] == '*') {
            end = strstr(end + 2, "*/");
            end = end ? end + 2 : lexer->at + strlen(lexer->at);
        } else if (end[0] == '/' && end[1] == '/') {
            while (*end && *end != '\n')
                end += splice_length(end) ? splice_length(end) : 1;
        } else if (*end != '\n' && isspace((unsigned char)*end)) {
            end++;
        } else {
            return;
        }
        advance_to(lexer, end);
    }
}

static const char *end_of_quoted(const char *at)
{
    char quote = *at++;

    while (*at && *at != quote && *at != '\n')
        at += splice_length(at) ? splice_length(at) : *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *end_of_raw_string(const char *quote)
{
    size_t tag = strcspn(quote + 1, "(\n");
    AUTO_FREE char *closer = xformat(")%.*s\"", tag < 16 ? (int)tag : 16, quote + 1);
    const char *end = strstr(quote, closer);

    return end ? end + strlen(closer) : quote + strlen(quote);
}

static struct token read_token(struct lexer *lexer)
{
    const char *at = lexer->at, *end = at + 1;
    struct token token = {.offset = (uint32_t)(at - lexer->source->text), .line = lexer->line, .kind = TOKEN_MARK};

    if (isdigit((unsigned char)at[0]) || (at[0] == '.' && isdigit((unsigned char)at[1]))) {
        token.kind = TOKEN_NUMBER;
        while (is_word_byte(*end) || *end == '.' || (*end == '\'' && is_word_byte(end[1])) ||
               ((*end == '+' || *end == '-') && strchr("eEpP", end[-1])))
            end++;
    } else if (is_word_byte(*at)) {
        while (is_word_byte(*end))
            end++;
        bool raw = *end == '"' && bytes_among(at, (size_t)(end - at), "R LR uR UR u8R");
        token.kind = raw ? TOKEN_LITERAL : TOKEN_WORD;
        end = raw ? end_of_raw_string(end) : end;
    } else if (*at == '"' || *at == '\'') {
        token.kind = TOKEN_LITERAL;
        end = end_of_quoted(at);
    } else if (at[1] && bytes_among(at, 2, ":: -> == != <= >= && || ++ -- += -= *= /= %= &= |= ^= ##")) {
        end++; /* Shifts stay two tokens, since ">>" also closes templates. */
    }
    token.length = (uint32_t)(end - at);
    advance_to(lexer, end);
    return token;
}

static bool read_on_line(struct lexer *lexer, struct token *token)
{
    skip_space(lexer);
    if (!*lexer->at || *lexer->at == '\n')
        return false;
    *token = read_token(lexer);
    return true;
}

static bool spelled(const struct lexer *lexer, const struct token *token, const char *words)
{
    return bytes_among(lexer->source->text + token->offset, token->length, words);
}

static void close_branch(struct lexer *lexer)
{
    struct source *source = lexer->source;

    if (!lexer->branches.count)
        return;
    struct branch branch = lexer->branches.at[--lexer->branches.count];
    bool active = !source->line_order && !branch.is_zero;
    for (int line = branch.line; source->line_order && line <= lexer->line && !active; line++)
        active = source->line_order[line];
    if (!active) {
        source->tokens.count = branch.code_count;
        lexer->macro_tokens.count = branch.macro_count;
    }
}

static void read_directive(struct lexer *lexer)
{
    struct token hash = read_token(lexer), name = {0}, first = {0}, token = {0};
    bool has_operand = read_on_line(lexer, &name) && read_on_line(lexer, &first);
    bool defines = has_operand && spelled(lexer, &name, "define undef");

    if (defines)
        VEC_PUSH(&lexer->macro_tokens, first);
    for (token = first; read_on_line(lexer, &token);)
        if (defines)
            VEC_PUSH(&lexer->macro_tokens, token);
    if (defines)
        VEC_PUSH(&lexer->macro_tokens, (struct token){.kind = TOKEN_END});
    if (spelled(lexer, &name, "pragma") && spelled(lexer, &first, "unroll nounroll")) {
        hash.kind = TOKEN_UNROLL;
        hash.length = token.offset + token.length - hash.offset;
        VEC_PUSH(&lexer->source->tokens, hash);
    }
    if (spelled(lexer, &name, "elif else endif"))
        close_branch(lexer);
    if (spelled(lexer, &name, "if ifdef ifndef elif else"))
        VEC_PUSH(&lexer->branches, (struct branch){lexer->source->tokens.count, lexer->macro_tokens.count,
                                                   lexer->line, spelled(lexer, &first, "0")});
}

/* A bracket with no partner stays its own, and a brace is never taken for another kind. */
static void match_brackets(struct source *source)
{
    VEC(int) open = {0};

    for (int i = 0; i < (int)source->tokens.count; i++) {
        struct token *token = &source->tokens.at[i];
        int mark = token->kind == TOKEN_MARK ? (unsigned char)source->text[token->offset] : 0;
        int opener = mark == ')' ? '(' : mark == ']' ? '[' : '{';

        token->partner = i;
        if (token->kind == TOKEN_END)
            open.count = 0;
        if (mark == '(' || mark == '[' || mark == '{')
            VEC_PUSH(&open, i);
        if (mark != ')' && mark != ']' && mark != '}')
            continue;
        while (mark == '}' && open.count && *token_text(source, open.at[open.count - 1]) != '{')
            open.count--;
        if (open.count && *token_text(source, open.at[open.count - 1]) == opener) {
            token->partner = open.at[--open.count];
            source->tokens.at[token->partner].partner = i;
        }
    }
    free(open.at);
}

void lexer_run(struct source *source)
{
    struct lexer lexer = {.source = source, .at = source->text + source->lines.at[0], .line = 1};
    struct token token;

    while (*lexer.at) {
        skip_space(&lexer);
        if (*lexer.at == '#')
            read_directive(&lexer);
        while (read_on_line(&lexer, &token))
            VEC_PUSH(&source->tokens, token);
        advance_to(&lexer, lexer.at + (*lexer.at == '\n'));
    }
    source->code_count = (int)source->tokens.count;
    VEC_PUSH(&source->tokens, (struct token){.kind = TOKEN_END});
    VEC_EACH (macro_token, &lexer.macro_tokens) {
        if (source->tokens.at[source->tokens.count - 1].kind == TOKEN_END)
            VEC_PUSH(&source->macros, (int)source->tokens.count);
        VEC_PUSH(&source->tokens, *macro_token);
    }
    match_brackets(source);
    free(lexer.macro_tokens.at);
    free(lexer.branches.at);
}
