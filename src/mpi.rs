//! This process's place in an MPI job, as its launcher tells it. Asking MPI itself would need its library.

use crate::environment::value;

/// A process of a parallel job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank {
    /// From 0.
    pub index: u32,
    /// How many there are, if the launcher says.
    pub count: Option<u32>,
}

impl Rank {
    /// What the log puts before each line.
    pub fn label(self) -> String {
        format!("[rank {}] ", self.index)
    }
}

/// The variables for the rank and the size. An MPI's own launcher may run inside a scheduler's step, so it comes first.
const LAUNCHERS: [(&str, Option<&str>); 8] = [
    ("OMPI_COMM_WORLD_RANK", Some("OMPI_COMM_WORLD_SIZE")),
    ("MV2_COMM_WORLD_RANK", Some("MV2_COMM_WORLD_SIZE")),
    ("PMI_RANK", Some("PMI_SIZE")),
    ("PALS_RANKID", None),
    ("ALPS_APP_PE", None),
    ("FLUX_TASK_RANK", Some("FLUX_JOB_SIZE")),
    ("SLURM_PROCID", Some("SLURM_STEP_NUM_TASKS")),
    ("PMIX_RANK", None),
];

/// There is none without a launcher.
pub fn rank() -> Option<Rank> {
    rank_in(|name| value(name)?.to_str()?.parse().ok())
}

fn rank_in(number: impl Fn(&str) -> Option<u32>) -> Option<Rank> {
    LAUNCHERS.into_iter().find_map(|(index, count)| {
        let rank = Rank { index: number(index)?, count: count.and_then(&number) };
        // A batch script has a rank too, but is no step.
        (index != "SLURM_PROCID" || rank.count.is_some()).then_some(rank)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rank_with(variables: &[(&str, u32)]) -> Option<(u32, Option<u32>)> {
        rank_in(|name| variables.iter().find(|(known, _)| *known == name).map(|&(_, value)| value))
            .map(|rank| (rank.index, rank.count))
    }

    #[test]
    fn the_innermost_launcher_decides() {
        let step = [("SLURM_PROCID", 1), ("SLURM_STEP_NUM_TASKS", 2)];
        assert_eq!(rank_with(&step), Some((1, Some(2))));
        assert_eq!(rank_with(&[step[0], step[1], ("PMI_RANK", 5), ("PMI_SIZE", 8)]), Some((5, Some(8))));
        assert_eq!(rank_with(&[("PMIX_RANK", 3), ("SLURM_PROCID", 0)]), Some((3, None)));
    }

    #[test]
    fn a_batch_script_is_no_rank() {
        assert_eq!(rank_with(&[("SLURM_PROCID", 0)]), None);
    }
}
