// These are the kernels' view of the structs. main.cpp has the host's.
typedef struct {
  float2 position;
  float2 velocity;
  float mass;
  int age;
} Particle;

typedef struct {
  int count;
  int columns;
  int rows;
  float time_step;
  float damping;
} Settings;
