package dev.colonnade.bench.worker;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import org.jspecify.annotations.Nullable;

/** Ends a JVM that hangs, leaving every thread's stack in its log. */
public final class Watchdog {
  /** The status that timeout(1) also uses. */
  public static final int EXIT_STATUS = 124;

  private final Timer timer = new Timer("bench-watchdog", true);
  private final Duration limit;
  private @Nullable TimerTask alarm;

  Watchdog(Duration limit) {
    this.limit = limit;
  }

  /** Gives {@code activity} the whole time limit. */
  void restart(String activity) {
    if (alarm != null) {
      alarm.cancel();
    }
    alarm =
        new TimerTask() {
          @Override
          public void run() {
            halt(activity);
          }
        };
    timer.schedule(alarm, limit.toMillis());
  }

  private void halt(String activity) {
    System.err.printf("%s took more than %d s%n", activity, limit.toSeconds());
    for (ThreadInfo thread : ManagementFactory.getThreadMXBean().dumpAllThreads(false, false)) {
      System.err.printf("%n\"%s\" %s%n", thread.getThreadName(), thread.getThreadState());
      for (StackTraceElement frame : thread.getStackTrace()) {
        System.err.println("\tat " + frame);
      }
    }
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    // Shutdown hooks could wait on whatever hangs.
    Runtime.getRuntime().halt(EXIT_STATUS);
  }
}
