"""What a sample app holds, in the file TITLE.json. The file is replaced whole, so a test never reads half of it."""
import json
import os
import sys

state = {}


def keep(**changes):
    state.update(changes)
    with open("new.json", "w") as file:
        json.dump(state, file)
    os.replace("new.json", sys.argv[1] + ".json")
