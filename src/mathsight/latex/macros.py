"""Splitting LaTeX into lexemes, and expanding macros as they are read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from mathsight.errors import LatexError

MAX_EXPANDED = 20_000
_COMMENT = re.compile(r"(\\.)|%[^\n]*\n?[ \t]*", re.DOTALL)
_LEXEME = re.compile(r"\\[a-zA-Z]+|\\.|#[1-9]|.")
_DEFINER = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator"
    r"|DeclarePairedDelimiter|[ge]?def|let)(?![a-zA-Z])"
)
_MAX_DEFINITION = 1000


@dataclass(frozen=True, slots=True)
class Macro:
    """A macro's body. With a `default`, its first argument is optional."""

    body: list[str]
    arity: int = 0
    default: list[str] | None = None


def strip_comments(source: str) -> str:
    """Remove `%` comments."""
    return _COMMENT.sub(r"\1", source) if "%" in source else source


def lex(source: str) -> list[str]:
    """Split into control sequences and characters; a run of white space becomes one space."""
    return _LEXEME.findall(" ".join((strip_comments(source) + " .").split())[:-1])


class Stream:
    """Lexemes, read from the front with macros expanded. The empty string marks the end."""

    def __init__(self, lexemes: list[str], macros: Mapping[str, Macro]) -> None:
        self._stack = lexemes[::-1]
        self._macros = macros
        self._budget = MAX_EXPANDED

    def push(self, lexemes: list[str]) -> None:
        """Put lexemes back at the front."""
        self._stack.extend(reversed(lexemes))

    def next(self, keep_space: bool = False) -> str:
        """Take the next lexeme that is not a macro."""
        stack = self._stack
        while stack:
            lexeme = stack.pop()
            if lexeme in self._macros:
                self._expand(lexeme)
            elif keep_space or lexeme != " ":
                return lexeme
        return ""

    def peek(self) -> str:
        """Look at the next lexeme that is not a macro."""
        lexeme = self.next()
        if lexeme:
            self._stack.append(lexeme)
        return lexeme

    def take(self, lexeme: str) -> bool:
        """Consume `lexeme` if it comes next, without expanding anything."""
        stack = self._stack
        while stack and stack[-1] == " ":
            stack.pop()
        if stack and stack[-1] == lexeme:
            stack.pop()
            return True
        return False

    def argument(self) -> list[str]:
        """Take one lexeme or the inside of a braced group, unexpanded."""
        if self.take("{"):
            return self.until("}")
        if not self._stack or self._stack[-1] == "}":
            raise LatexError("missing argument")
        return [self._stack.pop()]

    def optional(self) -> list[str] | None:
        """Take the inside of `[...]` if that comes next."""
        return self.until("]") if self.take("[") else None

    def until(self, closer: str) -> list[str]:
        """Take lexemes up to `closer` outside any braces, and drop the closer."""
        taken: list[str] = []
        depth = 0
        while self._stack:
            lexeme = self._stack.pop()
            if lexeme == closer and depth == 0:
                return taken
            depth += (lexeme == "{") - (lexeme == "}")
            taken.append(lexeme)
        raise LatexError("unbalanced", f"missing {closer}")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Consume the characters that match `pattern`, ignoring spaces among them."""
        ahead = [lexeme for lexeme in self._stack[:-41:-1] if lexeme != " "]
        found = pattern.match("".join(ahead))
        for lexeme in lex(found[0])[:-1] if found else ():
            self.take(lexeme)
        return found

    def _expand(self, name: str) -> None:
        macro = self._macros[name]
        body = macro.body
        if macro.arity:
            args = []
            if macro.default is not None:
                given = self.optional()
                args.append(macro.default if given is None else given)
            args += [self.argument() for _ in range(macro.arity - len(args))]
            slots = {f"#{n}": arg for n, arg in enumerate(args, 1)}
            body = [part for lexeme in body for part in slots.get(lexeme, (lexeme,))]
        self._budget -= len(body) + 1
        if self._budget < 0:
            raise LatexError("looping macro", name)
        self.push(body)


def define(body: str) -> Macro:
    """Make a macro whose arity is the highest `#n` in its body."""
    return Macro(lex(body)[:-1], max(map(int, re.findall(r"#(\d)", body)), default=0))


def find_definitions(source: str) -> dict[str, Macro]:
    """Collect the macros that a comment-free document defines, skipping any it cannot follow."""
    macros: dict[str, Macro] = {}
    for found in _DEFINER.finditer(source):
        stream = Stream(lex(source[found.end() : found.end() + _MAX_DEFINITION]), {})
        try:
            starred = stream.take("*")
            name = "".join(stream.argument()).strip()
            macro = _definition(found[0], starred, stream, macros)
        except LatexError, ValueError:
            continue
        if name.startswith("\\"):
            macros[name] = macro
    return macros


def _definition(definer: str, starred: bool, stream: Stream, known: dict[str, Macro]) -> Macro:
    if definer == r"\let":
        stream.take("=")
        target = stream.argument()
        return known.get("".join(target), Macro(target))
    if definer == r"\DeclareMathOperator":
        return Macro([r"\operatorname", *"*" * starred, "{", *stream.argument(), "}"])
    if definer == r"\DeclarePairedDelimiter":
        return Macro([*stream.argument(), "#1", *stream.argument()], 1)
    if definer.endswith("def"):
        parameters = [lexeme for lexeme in stream.until("{") if lexeme != " "]
        if not all(lexeme.startswith("#") for lexeme in parameters):
            raise LatexError("delimited parameters")
        return Macro(stream.until("}"), len(parameters))
    arity = int("".join(stream.optional() or "0"))
    default = stream.optional()
    return Macro(stream.argument(), arity, default)
