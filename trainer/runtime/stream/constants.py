"""Every tuned number of the live model. docs/methods/streams.md gives the formulas that they enter."""

from typing import Final


class Tuned:
    """A strength is the weight of a Dirichlet prior, in observations. Other numbers say what they are."""

    # A goal's leaf
    least_examples: Final = 3.0  # A task shown less often counts as shown this often.
    background_strength: Final = 5.0  # Of the background's root. A node of `auto` has a strength of its own.
    crf_strength: Final = 1.0  # Of the chain that stands in for a CRF node.
    leaf_caution: Final = 4.0  # Times a node's own strength, which predicts best but is too bold to decide on,
    most_leaf_strength: Final = 12.0  # up to this.
    end_strength: Final = 0.5  # Toward ending once in as many steps as the task has.
    rare_rate: Final = 0.04  # Uses per task. A rarer action is a stray,
    habit_uses: Final = 3.0  # unless this many of its uses, and over half, have the same neighbour.
    missed_first_step: Final = 0.1  # P(a task seems to begin at its second step).
    stray_prior: Final = (4.0, 10.0)  # Imagined strays, and imagined actions.

    # Between tasks
    interruption: Final = 0.05  # P(the task is broken off) at each action.
    resumption: Final = 0.7  # P(a waiting task goes on) when something else ends.
    waiting_decay: Final = 0.97  # P(a waiting task is still waiting) an action later.
    repetition: Final = 0.15  # The likelihood of merely repeating one of the latest two actions, in any task.

    # Work that no history shows. Its weights are divided by the number of people whose history was seen.
    ordinary_tasks: Final = 30.0  # The weight of a single unrelated action, where a task shown three times has 3.
    ordinary_actions: Final = 50.0  # With no history, any one action is one in so many.
    look_alike_odds: Final = 2.2  # Untaught tasks that share some steps with a taught one, for each of the latter.
    look_alike_later: Final = 1 / 3  # The share of them that join it after its beginning.
    look_alike_lengths: Final = (4.5, 6.0)  # As a task's length goes from one to the other,
    look_alike_survival: Final = (0.01, 0.35)  # so does the probability that they take its next step too.
    everyday_survival: Final = 0.9  # The same probability if that step is common in all work.
    tasks_per_witness: Final = 10.0  # So many of a goal's tasks in the history count as one more person.

    # Semi-supervised EM on the history
    signature_share: Final = 0.3  # Of a goal's examples, those that must have a signature step; at least two.
    signature_slips: Final = 0.35  # Over the number of examples: the share of signature steps that may be slips.
    least_occurrences: Final = 0.6  # For each example. A goal with fewer in the history is taken to be absent.
    example_weight: Final = 20.0  # Against an adopted task.
    rounds: Final = 2
    sharpness: Final = 2.0  # The power of a goal's likelihood ratio against the background.
    softness: Final = 0.4  # The power of the goals' shares of one step, among themselves.
    action_strength: Final = 1.0  # Added to both sides of observed over expected, for an action
    transition_strength: Final = 3.0  # and for a transition.

    # Calibration
    least_belief: Final = 0.4  # Lower beliefs decide no hint, and are left out of the fit.
    slope_penalty: Final = 200.0  # The precisions of the Gaussian priors that hold the scaling toward no change.
    intercept_penalty: Final = 60.0
    goal_penalty: Final = 20.0
    unseen_mistakes: Final = 3.0  # The weight of a mistake by a goal whose mistakes on untaught work cannot be seen.
    least_people: Final = 10  # With the history of fewer, calibration may only lower a belief.
