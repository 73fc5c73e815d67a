"""The routes for the project's model, and for the server's limits."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from copydesk.server.core.shapes import ModelChoice, ModelState, Trial
from copydesk.server.core.uploads import MAX_UPLOAD_FILES, MAX_UPLOAD_MB
from copydesk.server.routing import TheDesk

router = APIRouter(tags=["settings"])


class ServerLimits(BaseModel):
    max_cost: float = Field(description="US dollars, for any one run.")
    upload_megabytes: int
    upload_files: int


@router.get("/limits")
def get_limits(desk: TheDesk) -> ServerLimits:
    return ServerLimits(max_cost=float(desk.crew.cap()), upload_megabytes=MAX_UPLOAD_MB, upload_files=MAX_UPLOAD_FILES)


@router.get("/model")
def get_model(desk: TheDesk) -> ModelState:
    """The model that runs use. Its key is never given."""
    return desk.model.get()


@router.put("/model")
def choose_model(desk: TheDesk, choice: ModelChoice) -> ModelState:
    """Saves the model, its key and its address in the project's `.env`. A new address needs the key again."""
    return desk.model.choose(choice)


@router.post("/model/try")
def try_model(desk: TheDesk) -> list[Trial]:
    """Makes one tiny call to the saved model, and to any other that an agent names."""
    return desk.model.try_out()
