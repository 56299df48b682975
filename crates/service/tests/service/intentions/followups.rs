use ingrain_intentions::{Pool, Status};
use ingrain_service::intentions::NewFollowup;
use ingrain_text::Origin;

use super::waiting::{DAY, HOUR};
use crate::world::World;

async fn taken(pool: &Pool) -> usize {
    pool.take_due_followups().await.unwrap().len()
}

#[tokio::test]
async fn each_is_taken_once_and_only_the_owners_outlives_a_week() {
    for world in World::on_each_database("").await {
        for (text, by) in [("check the build", Origin::Agent), ("ask Ann", Origin::Owner)] {
            let followup = NewFollowup { text: text.into(), need: "closure".into(), when: "4h".into() };
            world.service.add_followup("main", followup, by).await.unwrap();
        }
        let (pool, other) =
            (world.service.pool("main").await.unwrap(), world.twin().await.pool("main").await.unwrap());
        assert_eq!(taken(&pool).await, 0);
        world.after(4 * HOUR).await;
        let (ours, theirs) = tokio::join!(taken(&pool), taken(&other));
        assert_eq!((ours + theirs, taken(&pool).await), (2, 0));
        world.after(7 * DAY).await;
        assert_eq!((world.status(1).await, world.status(2).await), (Status::Expired, Status::Open));
        assert_eq!(world.told().await, ["Follow-up #2: ask Ann"]);
    }
}
