"""The planner: the quickest route for a job, and the quickest solver within the budget.

It works from counts alone. Nothing is timed, so the same job always runs the same way.
"""
