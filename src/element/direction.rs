//! Forward and transposed applies.

/// Which way a basis is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Nodes to points.
    Forward,
    /// Points to nodes.
    Transpose,
    /// Points to nodes, added to what is there.
    TransposeAdd,
}

impl Direction {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Forward, Self::Transpose, Self::TransposeAdd];

    /// Whether the input is at the points.
    pub fn is_transpose(self) -> bool {
        self != Self::Forward
    }

    /// Whether the output is read too.
    pub fn adds(self) -> bool {
        self == Self::TransposeAdd
    }

    /// The pair as (input, output).
    pub fn order<T>(self, nodes: T, points: T) -> (T, T) {
        if self.is_transpose() { (points, nodes) } else { (nodes, points) }
    }

    /// The end of a kernel's name.
    pub fn suffix(self) -> &'static str {
        ["", "_t", "_t_add"][self as usize]
    }
}
