"""Anthropic's own tool loop. By default it continues a thread, so a request has only the newest turn."""

import anthropic


@anthropic.beta_tool
def get_weather(city: str) -> str:
    """Tells the weather in a city."""
    return f"Sunny in {city}"


runner = anthropic.Anthropic().beta.messages.tool_runner(
    model="any", max_tokens=100, system="Be brief.", tools=[get_weather], messages=[{"role": "user", "content": "Hi"}]
)
runner.until_done()
