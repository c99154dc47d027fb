"""Parses `az` commands with azure-cli's own parser. No command's handler is ever called."""

import argparse
import re
from functools import cache
from typing import Any, NoReturn

from azure.cli.core import get_default_cli
from azure.cli.core.commands.arm import register_global_subscription_argument, register_ids_argument
from azure.cli.core.parser import AzCliCommandParser
from knack.events import EVENT_INVOKER_POST_CMD_TBL_CREATE

# These groups come in extensions, which only Microsoft's own index serves.
EXTENSIONS = ("aksarc", "connectedk8s", "serial-console", "network firewall", "monitor log-analytics query")
# For each command that has a parser, the arguments that it requires.
REQUIRED: dict[str, set[str]] = {}


class Rejected(Exception):
    pass


class Parser(AzCliCommandParser):
    def error(self, message: str) -> NoReturn:
        raise Rejected(message)

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        # azure-cli's own would look for an extension to install.
        argparse.ArgumentParser._check_value(self, action, value)

    def _get_value(self, action: argparse.Action, arg_string: str) -> str:
        # A converter may open a file or ask Azure, and the values here are made up.
        return arg_string


@cache
def loader() -> Any:
    cli = get_default_cli()
    cli.invocation = cli.invocation_cls(
        cli_ctx=cli, commands_loader_cls=cli.commands_loader_cls, parser_cls=Parser, help_cls=cli.help_cls
    )
    register_global_subscription_argument(cli)
    register_ids_argument(cli)
    cli.invocation.commands_loader.load_command_table(None)
    return cli.invocation.commands_loader


@cache
def parser(name: str) -> Parser:
    commands, cli = loader(), loader().cli_ctx
    everything, commands.command_table = commands.command_table, {name: commands.command_table[name]}
    try:
        cli.invocation.data["command_string"] = commands.command_name = name
        commands.load_arguments(name)
        arguments = commands.command_table[name].arguments.items()
        REQUIRED[name] = {key for key, argument in arguments if argument.type.settings.get("required")}
        cli.raise_event(EVENT_INVOKER_POST_CMD_TBL_CREATE, commands_loader=commands)
        made = Parser(cli_ctx=cli, prog="az", parents=[Parser.create_global_parser(cli_ctx=cli)])
        made.load_command_table(commands)
    finally:
        commands.command_table = everything
    return made


def is_in_extension(words: list[str]) -> bool:
    return " ".join(words).startswith(EXTENSIONS)


def problem(words: list[str], in_prose: bool) -> str | None:
    table = loader().command_table
    prefixes = [" ".join(words[:length]) for length in range(len(words), 0, -1)]
    name = next((prefix for prefix in prefixes if prefix in table), None)
    if name is None:
        is_group = any(command.startswith(" ".join([*words, ""])) for command in table)
        return None if in_prose and is_group else "az has no such command"
    # argparse would take the start of an option for the option, and reports a missing one before an unknown one.
    *group, verb = name.split()
    known = parser(name).subparsers[tuple(group)].choices[verb]._option_string_actions
    for option in (word.split("=")[0] for word in words if re.match(r"--?[a-z]", word)):
        if option not in known:
            return f"az {name} has no option {option}"
    try:
        given = vars(parser(name).parse_args(words))
    except Rejected as error:
        is_abridged = in_prose and re.search(r"arguments are required|expected (at least )?one", str(error))
        return None if is_abridged else str(error)
    # The parser lets the parts of a resource's id be missing, since --ids may give them.
    missing = [key for key in table[name].arguments if key in REQUIRED[name] and given.get(key) is None]
    return f"it needs {missing[0]} or --ids" if missing and not in_prose and "--ids" not in words else None
