# clvet: the command.
