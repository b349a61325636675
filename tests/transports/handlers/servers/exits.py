import sys

sys.exit("Set API_KEY first")
