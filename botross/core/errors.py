"""The one exception whose text is meant for users."""


class BotRossError(Exception):
    """Something the user can put right. The message names the thing and the cause."""
