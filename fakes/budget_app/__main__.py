"""`python -m fakes.budget_app` serves stdio."""

from pathlib import Path

from mcp.server import MCPServer
from mcp.server.apps import Apps
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel

HERE = Path(__file__).parent
# Each of these tools shows the budget with one thing wrong. The script runs after the app's own.
BROKEN = {
    "show_budget_with_rates": "save.onclick = () => fetch('https://rates.invalid/today').catch(() => {})",
    "show_budget_with_typo": "save.onclick = () => amount.valeu.trim()",
    "show_budget_with_bad_link": "help.onclick = () => ask('ui/open-link', {href: '/help'}).catch(() => {})",
    "show_budget_with_reset": "save.onclick = () => callTool('delete_budgets').catch(() => {})",
    "show_budget_for_chatgpt": "start = () => window.openai?.toolOutput",
}

apps = Apps()
amounts: dict[int, int] = {}


class Budget(BaseModel):
    year: int
    amount: int


def show_budget(year: int) -> Budget:
    """Show the budget of a year."""
    return Budget(year=year, amount=amounts.get(year, 12000))


def add_app(name: str, fault: str = "") -> None:
    uri = f"ui://budget/{name}"
    page = (HERE / "budget.html").read_text("utf-8")
    client = (HERE / "client.js").read_text("utf-8")
    apps.add_html_resource(uri, page.replace("/* client */", client).replace("/* fault */", fault))
    apps.tool(resource_uri=uri, name=name)(show_budget)


add_app("show_budget")
for broken in BROKEN.items():
    add_app(*broken)
server = MCPServer("budget", extensions=[apps], log_level="WARNING")


@server.tool(meta={"ui": {"visibility": ["app"]}})
def save_budget(year: int, amount: int) -> str:
    """Save the budget of a year."""
    if amount < 0:
        raise ToolError("A budget can't be negative")
    amounts[year] = amount
    return "Saved"


@server.tool(meta={"ui": {"visibility": ["model"]}})
def delete_budgets() -> str:
    """Delete the budgets of all years."""
    amounts.clear()
    return "Deleted"


server.run()
