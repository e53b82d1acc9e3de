//! Vectors in space.

pub(super) type Vector3 = [f64; 3];

/// The coordinate that points up.
pub(super) const UP: usize = 1;

/// Unit vectors along X, Y and Z.
pub(super) const AXES: [Vector3; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

pub(super) fn difference(a: Vector3, b: Vector3) -> Vector3 {
    [0, 1, 2].map(|i| a[i] - b[i])
}

pub(super) fn cross(a: Vector3, b: Vector3) -> Vector3 {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

pub(super) fn norm([x, y, z]: Vector3) -> f64 {
    (x * x + y * y + z * z).sqrt()
}

pub(super) fn unit(vector: Vector3) -> Vector3 {
    vector.map(|part| part / norm(vector))
}

/// Unit vectors along `chord`, level across it, and square to both.
pub(super) fn triad(chord: Vector3) -> [Vector3; 3] {
    let along @ [x, _, z] = unit(chord);
    let level = if x == 0.0 && z == 0.0 { AXES[0] } else { unit([-z, 0.0, x]) };
    [along, level, cross(along, level)]
}
