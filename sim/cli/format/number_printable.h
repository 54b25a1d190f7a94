/* A name in a trace may hold anything, and must not be able to steer a terminal. */
#ifndef COVEY_SIM_CLI_FORMAT_NUMBER_PRINTABLE_H
#define COVEY_SIM_CLI_FORMAT_NUMBER_PRINTABLE_H

static inline char printable(char byte)
{
    return (char)((unsigned char)byte < ' ' ? '?' : byte);
}

static inline char *make_printable(char *text)
{
    for (char *next = text; *next; next++)
        *next = printable(*next);
    return text;
}

#endif
