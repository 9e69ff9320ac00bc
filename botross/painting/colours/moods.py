"""The named moods: each brush's colour, or its colours at the top and at the bottom of the canvas."""

_TABLE = """
brush      summer         spring         autumn         winter         sunset         dawn           misty          night
sky        4f9be0/ffffe8  8cbcf0/fff0d8  6fa0c8/fff090  6488c4/fff4ff  a8486c/ffff30  a090d0/ffe888  98a8b0/f0f4e0  101c50/4878c8
cloud      dceaf6         f4e8f0         ecdcc8         d8e0f4         d8806c         f0c4c8         c8d0d4         5468a8
mountain   8ca4c8/7090a8  b8b8dc/8c9cc0  a098a8/887870  b8c8e8/98acd4  a07480/583c58  c8a8cc/9080b0  98a4b0/98a8a8  687cb8/28386c
woods      487868         6c9478         8c7048         687ca4         583840         786c98         748c84         1c2c58
pine       24482c         2c5434         343c20         384c70         281c20         34384c         344c40         101c34
leafy      547c24         84a43c         b86c20         8898bc         6c4420         847850         587044         1c3448
trunk      483c2c         5c4c3c         48301c         484050         301c18         483440         403c34         1c2034
tree       386028         548038         805420         54688c         40281c         504858         44604c         142440
bush       5c8024         90a444         a86020         a0b0d0         74481c         907060         5c7444         284060
grass      88ac38/487420  a8c850/609030  b89830/786020  c8d4e8/98acd0  907424/403414  a0a050/506030  849c5c/486034  2c5054/142c30
rock       5c5038         74644c         604428         687490         502c24         645058         545448         242c48
path       94805c         ac9878         8c6844         a8b4d0         8c5838         a08478         7c7864         3c4870
snow       d8e4f4         e8e8f8         e4dcd8         f4f8ff/b0c4e8  ffd0b0/a07898  ffe8f0/b0a0d0  dce4e8/b0bcc4  90a8e0/405898
cabin      6c503c         7c5c48         6c4028         70646c         583028         70505c         5c5044         383c5c
lake       a0d8e8/4888b0  c8e4ec/70a4c4  e0d098/6c8490  c0d8f4/6890c4  ffc860/984850  ffdcc8/8c80b8  c8d4d0/748c8c  5078c0/182c64
river      a0d0e4/5890b4  c8e4ec/78a8c8  c8c8a8/6c8490  b0ccec/6890c4  f0b060/90505c  f0d0cc/8c80b8  c0ccc8/748c8c  5078c0/203870
waterfall  b0d4e8         c8e0f0         c0ccd0         b8d0f0         e0b0a0         d8c8e0         c0ccd0         6888c8
sea        3880b8/3080a0  68a0cc/58a0b0  50788c/487078  6080b0/486c98  c87058/503058  b098c0/606c9c  809ca4/58787c  284888/142858
sun        fff078         fff4a0         ffe470         fffce0         ffe060         fff0b0         fffce8         f0f4ff
fence      483424         504030         402818         403c48         301c14         403030         38342c         141828
"""  # noqa: E501

_HEADER, *_ROWS = (line.split() for line in _TABLE.strip().splitlines())
MOODS = {
    mood: {row[0]: row[column].replace("/", " ") for row in _ROWS} for column, mood in enumerate(_HEADER) if column
}
