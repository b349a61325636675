"""A stand-in music site for the e2e, tools and proxy walkthroughs. Run it with `python -m fakes.music_site`."""
