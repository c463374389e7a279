//! x
fn main() {
    let a: Vec<String> = std::env::args().collect();
    let mut o =
        tb2048::GameOptions::formation(&a[1]).unwrap_or_else(|| tb2048::GameOptions::new(a[1].parse().unwrap()));
    o.goal = a[2].parse().ok();
    o.budget = a.get(4).map(|b| b.parse().unwrap());
    let _ = std::fs::remove_dir_all("/tmp/o");
    let mut s = tb2048::SolveOptions::default();
    s.control.threads = a[3].parse().ok();
    let t = std::time::Instant::now();
    let f = std::sync::Once::new();
    s.control.observer = Some(std::sync::Arc::new(move |e| {
        if let tb2048::Event::Progress { stage: "backward", .. } = e {
            f.call_once(|| eprintln!("fwd {:?}", t.elapsed()))
        }
    }));
    println!("{:?} {:?}", tb2048::solve(&tb2048::Game::new(o).unwrap(), "/tmp/o", &s), t.elapsed());
}
