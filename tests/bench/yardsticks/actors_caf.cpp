// Four actor workloads for CAF 0.17.
// g++ -std=c++17 -O2 -DNDEBUG actors_caf.cpp -lcaf_core -pthread
// actors_caf ring|fan|scatter|spawn THREADS [stealing|sharing]
#include <atomic>
#include <future>
#include <string>
#include <vector>

#include <caf/all.hpp>

#include "../programs/bench.h"

using namespace caf;

namespace
{

std::vector<actor> peers;
std::atomic<int> pending;
std::promise<void> finished;

void done()
{
    if (--pending == 0)
        finished.set_value();
}

// Sends `first` to the first `tokens` peers and times until each has finished.
void timed(const char *name, int tokens, int first, double count, const char *unit)
{
    pending = tokens;
    stamp_t start = stamp();
    for (int i = 0; i < tokens; i++)
        anon_send(peers[i], first);
    finished.get_future().wait();
    report(name, start, count, unit);
}

behavior ring_node(event_based_actor *self, int next)
{
    return {[=](int left) { left ? self->send(peers[next], left - 1) : done(); }};
}

behavior fan_hub(stateful_actor<double> *self)
{
    self->state = 0;
    return {[=](double x, double y, double z) { return self->state += x + y + z; }};
}

behavior fan_client(stateful_actor<int> *self, actor hub)
{
    return {[=](int rounds) {
                self->state = rounds;
                self->send(hub, 1.0, 2.0, 3.0);
            },
            [=](double) { --self->state ? self->send(hub, 1.0, 2.0, 3.0) : done(); }};
}

behavior scatter_node(stateful_actor<unsigned> *self, unsigned seed)
{
    self->state = seed;
    return {[=](int left) {
        if (!left)
            return done();
        self->state = minstd(self->state);
        self->send(peers[self->state % peers.size()], left - 1);
    }};
}

behavior idle()
{
    done();
    return {[](int) {}};
}

} // namespace

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    std::string name = argv[1];
    actor_system_config config;
    config.set("scheduler.max-threads", atoi(argv[2]));
    if (argc > 3)
        config.set("scheduler.policy", atom_from_string(argv[3]));
    actor_system system{config};
    CHECK(system.scheduler().num_workers() == (size_t)atoi(argv[2]));

    const int n = 100000;
    if (name == "ring") {
        for (int i = 0; i < 1000; i++)
            peers.push_back(system.spawn(ring_node, (i + 1) % 1000));
        timed("ring", 1, 2000000 - 1, 2e6, "ns/hop");
    } else if (name == "fan") {
        actor hub = system.spawn(fan_hub);
        for (int i = 0; i < n; i++)
            peers.push_back(system.spawn(fan_client, hub));
        usleep(100000); // let the actors initialise outside the timed part
        timed("fan", n, 10, 2.0 * n * 10, "ns/msg");
    } else if (name == "scatter") {
        for (int i = 0; i < n; i++)
            peers.push_back(system.spawn(scatter_node, i + 1u));
        usleep(100000);
        timed("scatter", n, 30 - 1, 30.0 * n, "ns/msg");
    } else if (name == "spawn") {
        const int many = pending = 1000000;
        peers.resize(many);
        double before = rss_bytes();
        stamp_t start = stamp();
        for (auto &peer : peers)
            peer = system.spawn(idle);
        finished.get_future().wait();
        report("spawn", start, many, "ns/spawn");
        printf("spawn_rss %.1f bytes/actor\n", (rss_bytes() - before) / many);
    }
    fflush(stdout);
    _exit(0); // teardown is not measured
}
