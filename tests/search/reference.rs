//! The reference studies, against the optima that another solver found by brute force.

use crate::common::{json, shared};

#[test]
#[ignore = "needs ../shared"]
fn the_shear_building_has_the_known_optimum_for_every_published_count() {
    let (folder, study) = (tempfile::tempdir().unwrap(), shared("studies/lab-shear.toml"));
    let placement = json(folder.path(), &["place", &study, "--wires", "0,2,4,6,8,12,16,20,24"]);
    for (index, optimum) in [45.64, 32.72, 26.98, 23.36, 21.28, 13.52, 12.96, 13.13, 12.33].into_iter().enumerate() {
        let result = &placement["results"][index];
        assert_ne!(result["assurance"], "unproven");
        approx::assert_abs_diff_eq!(1e3 * result["objective_m"].as_f64().unwrap(), optimum, epsilon = 0.005);
    }
}
