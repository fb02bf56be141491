#include "source/lexer.h"

#include <ctype.h>
#include <string.h>

/* A branch of a conditional, and how much had been read when it began. */
struct open_branch {
    size_t code_count, macro_count;
    int line;
    bool is_zero;
    int if_line;
};

struct lexer {
    struct source *source;
    const char *at;
    int line;
    token_list macro_tokens;
    VEC(struct open_branch) branches;
    int guard_line; /* of an #if that begins the file, and whose name is defined at once; or 0 */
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
    struct open_branch branch = lexer->branches.at[--lexer->branches.count];
    bool active = !source->line_order && !branch.is_zero;
    for (int line = branch.line; source->line_order && line <= lexer->line && !active; line++)
        active = source->line_order[line];
    VEC_PUSH(&source->branches, (struct branch){branch.line, lexer->line, branch.if_line});
    if (active)
        return;
    for (size_t i = branch.code_count; !branch.is_zero && i < source->tokens.count; i++)
        VEC_PUSH(&source->left_out, source->tokens.at[i]);
    for (size_t i = branch.macro_count; !branch.is_zero && i < lexer->macro_tokens.count; i++)
        VEC_PUSH(&source->left_out, lexer->macro_tokens.at[i]);
    source->tokens.count = branch.code_count;
    lexer->macro_tokens.count = branch.macro_count;
}

static bool defines_tested_name(const struct lexer *lexer, const struct token *name)
{
    const struct source *source = lexer->source;
    const struct token *tested = source->tested.at;

    return source->tested.count == 1 && lexer->branches.count == 1 && !source->tokens.count &&
           !source->branches.count && tested->length == name->length &&
           memcmp(source->text + tested->offset, source->text + name->offset, name->length) == 0;
}

static void note_tested(struct lexer *lexer, const struct token *token)
{
    if (token->kind == TOKEN_WORD && !spelled(lexer, token, "defined"))
        VEC_PUSH(&lexer->source->tested, *token);
}

static void read_directive(struct lexer *lexer)
{
    struct token hash = read_token(lexer), name = {0}, first = {0}, token = {0};
    bool has_operand = read_on_line(lexer, &name) && read_on_line(lexer, &first);
    bool defines = has_operand && spelled(lexer, &name, "define undef");

    bool tests = has_operand && spelled(lexer, &name, "if ifdef ifndef elif");
    int if_line = lexer->branches.count && spelled(lexer, &name, "elif else")
                      ? lexer->branches.at[lexer->branches.count - 1].if_line
                      : hash.line;

    if (defines && !lexer->macro_tokens.count && defines_tested_name(lexer, &first))
        lexer->guard_line = lexer->branches.at->line;
    for (bool has_token = has_operand; has_token; has_token = read_on_line(lexer, &token)) {
        token = token.length ? token : first;
        if (defines)
            VEC_PUSH(&lexer->macro_tokens, token);
        if (tests)
            note_tested(lexer, &token);
    }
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
        VEC_PUSH(&lexer->branches, (struct open_branch){lexer->source->tokens.count, lexer->macro_tokens.count,
                                                        lexer->line, spelled(lexer, &first, "0"), if_line});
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

/* An include guard holds the whole file, and more than its own #define, which could be a setting's default. */
static void drop_include_guard(const struct lexer *lexer)
{
    struct source *source = lexer->source;
    const struct branch *last = source->branches.count ? &source->branches.at[source->branches.count - 1] : NULL;
    const token_list *lists[] = {&source->tokens, &lexer->macro_tokens};

    if (!last || last->first_line != lexer->guard_line || last->last_line - last->first_line <= 2)
        return;
    for (size_t i = 0; i < COUNT(lists); i++)
        VEC_EACH (token, lists[i])
            if (token->line > last->last_line)
                return;
    source->branches.count--;
    memmove(source->tested.at, source->tested.at + 1, --source->tested.count * sizeof(struct token));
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
    drop_include_guard(&lexer);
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
