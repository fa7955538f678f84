"""The progress bar."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


class ProgressBar:
    """A `choices.Progress` that draws on standard error. It appears with the first news, and leaves no trace."""

    def __init__(self, visible: bool) -> None:
        self._visible = visible
        self._bar: Progress | None = None

    def __call__(self, doing: str, done: int, total: int | None) -> None:
        if not self._visible or total == 1:
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.start()
        if not self._bar.tasks or self._bar.tasks[0].total != total:
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(doing, total=total)
        self._bar.update(self._bar.task_ids[0], description=doing, completed=done)

    def close(self) -> None:
        """Take it off the screen, until there is more news."""
        if self._bar:
            self._bar.stop()
            self._bar = None

    def hide(self) -> None:
        """Take it off the screen for good."""
        self._visible = False
        self.close()
