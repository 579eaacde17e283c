"""The procedure channel: was a step of a work cycle missed, exchanged or left unfinished?"""
